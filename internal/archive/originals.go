package archive

import (
	"fmt"
	"iter"
	"strings"

	"github.com/nlnwa/gowarc/v3"

	"github.com/sidecrawl/sidecrawl/internal/base/extsort"
)

// Originals finds the revisits whose payload is in none of the records that it has
// been shown. It must be closed.
type Originals struct {
	// Each line is a response's id and digest, a tab, and the URL of a revisit that needs
	// it. The response's own line has no URL, and so sorts first.
	lines *extsort.Sorter
}

// NewOriginals returns an empty set.
func NewOriginals() *Originals { return &Originals{extsort.New("", 32<<20)} }

// Add notes a response or revisit record.
func (o *Originals) Add(r *Record) {
	if r.Type() == "revisit" {
		o.lines.Add([]byte(r.Header.Get(gowarc.WarcRefersTo) + r.payloadDigest() + "\t" + string(r.URL())))
	} else {
		o.lines.Add([]byte(r.Header.Get(gowarc.WarcRecordID) + r.payloadDigest() + "\t"))
	}
}

// Missing yields a complaint for each revisit that lacks its original.
func (o *Originals) Missing() iter.Seq[error] {
	return func(yield func(error) bool) {
		held := ""
		for line := range o.lines.All() {
			original, revisit, _ := strings.Cut(string(line), "\t")
			if revisit == "" {
				held = original
			} else if original != held && !yield(fmt.Errorf("a revisit of %s refers to a response that no WARC file here holds", revisit)) {
				return
			}
		}
	}
}

// Close frees the temporary file, and returns any error that it gave.
func (o *Originals) Close() error { return o.lines.Close() }
