// Package download reads large public files patiently: it caches what it has read,
// resumes by Range, waits out 503s and stops at a 403. A local path is accepted
// wherever a URL is.
package download
