// Package dashboard serves a crawl folder over HTTP: a page, a JSON API and
// Prometheus metrics. All it knows comes through an [api.Client].
//
// Each question is served twice (routes.go): as JSON under /api/, and under /panel/ as
// the HTML that the page's small script puts in place. Every request first passes the
// guard (guard.go).
package dashboard
