// Package handoff runs the operator's command on each sealed WARC file.
//
// Invariant: a file is noted as done only after the command has succeeded on it, and what
// is left to do is found by listing the folder. So a kill can repeat a run, but never skip one.
package handoff
