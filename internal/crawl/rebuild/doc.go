// Package rebuild makes a damaged folder's state again from what is left of it.
//
// The journal's whole entries are recorded anew, in order, in a fresh ledger (rebuild.go). A
// visit whose entry is lost is read back from its WARC records (archived.go). One whose records
// are lost is left out, so that its URL is still waiting. Only when that ledger is complete does
// it replace the old one (install.go), and no WARC file is changed. So a rebuild that is
// interrupted can be run again.
package rebuild
