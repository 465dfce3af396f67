// Package change estimates how often a page changes, and what revisiting it is worth.
// Changes are taken to come at random, at a steady rate for each page.
package change
