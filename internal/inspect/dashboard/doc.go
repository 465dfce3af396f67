// Package dashboard serves a crawl folder over HTTP: a page, a JSON API and
// Prometheus metrics. It asks what the commands ask, and in the same way.
//
// Each question is served twice (routes.go): as JSON under /api/, and under /panel/ as
// the HTML that the page's small script puts in place. Every request first passes the
// guard (guard.go). An open page is sent the last state before the server closes (farewell.go).
package dashboard
