// Package parse measures the reading of responses: requests, links and text.
package parse
