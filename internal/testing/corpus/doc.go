// Package corpus sets up real web software from Debian's packages, fills it with the text
// of Python's manual, and knows which of its URLs are the content. Each site lives in a
// temporary folder and on loopback, until its test ends.
package corpus
