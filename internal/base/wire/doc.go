// Package wire reads HTTP/1 responses as browsers do, forgiving what they
// forgive, and keeps the bytes as they came.
package wire
