package folder

import "os"

// Imported returns the file in which graph build notes what it has read.
func (d Dir) Imported() string { return d.State("imported") }

// IsImported reports whether graph build made d. Its journal then holds only visits,
// and it has no crawl to resume.
func (d Dir) IsImported() bool {
	_, err := os.Stat(d.Imported())
	return err == nil
}
