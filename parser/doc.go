// Package parser turns what a server sent into what a crawler needs: canonical
// URLs, typed links, visible text and robots.txt rules.
//
// Everything here is a pure function of its input. Nothing does I/O.
package parser
