package archive

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/nlnwa/gowarc/v3"

	"github.com/sidecrawl/sidecrawl/internal/base/extsort"
)

// maxProblems is how many problems are described. All are counted.
const maxProblems = 100

// Verification is what checking an archive found.
type Verification struct {
	Files    int      `json:"files"`
	Records  int64    `json:"records"`
	Captures int64    `json:"captures"` // response and revisit records
	Faults   int64    `json:"faults"`
	Problems []string `json:"problems"`
	// Hidden counts the index's lines of 304s, each of which hides a page from replay.
	Hidden int64 `json:"hidden"`
}

// Problem notes a fault.
func (v *Verification) Problem(err error) {
	v.Faults++
	if len(v.Problems) < maxProblems {
		v.Problems = append(v.Problems, err.Error())
	}
}

// verifier sorts what it reads, so that its memory does not grow with the archive.
type verifier struct {
	Verification
	index     *extsort.Sorter // a line for each capture, then "W" if a WARC file has it or "I" if the index does
	originals *Originals
	keys      keyer
	// readable is how far each file could be read. The index's lines past that are one
	// fault, and not one each.
	readable map[string]int64
}

// Verify reads every record in dir with gowarc's strict reader, recomputes its digests,
// finds each revisit's original, and holds the captures against the index file and the
// sealed files against lengths, which are what the journal says they should be.
func Verify(dir, indexPath string, lengths map[string]int64) (result Verification, err error) {
	v := verifier{index: extsort.New("", 64<<20), originals: NewOriginals(), keys: newKeyer(), readable: map[string]int64{}}
	defer func() { err = errors.Join(err, v.index.Close(), v.originals.Close()) }()
	v.Problems = []string{}
	names, err := Files(dir)
	if err != nil {
		return result, err
	}
	for _, name := range names {
		v.readFile(dir, name, lengths)
	}
	for _, name := range slices.Sorted(maps.Keys(lengths)) {
		v.expect(name)
	}
	for missing := range v.originals.Missing() {
		v.Problem(missing)
	}
	if err := v.readIndex(indexPath); errors.Is(err, os.ErrNotExist) {
		v.Problem(fmt.Errorf("%s is missing; verify --repair writes it", indexPath))
	} else if err != nil {
		v.Problem(err)
	} else {
		v.matchIndex()
	}
	return v.Verification, nil
}

func (v *verifier) readFile(dir, name string, lengths map[string]int64) {
	name, isOpen := strings.CutSuffix(name, OpenSuffix)
	v.Files++
	if isOpen {
		v.Problem(fmt.Errorf("%s is not sealed: its crawl is running, or was killed and needs verify --repair", name+OpenSuffix))
	}
	var end int64
	var last string
	v.readable[name] = 0 // where it stays for an open file, which is not indexed yet
	for record, err := range Records(dir, name, 0) {
		if err != nil {
			v.Problem(fmt.Errorf("%w; the rest of the file was not checked", err))
			return
		}
		end, last = record.Offset+record.Length, record.Type()
		if !isOpen {
			v.readable[name] = end
		}
		if err := v.check(name, &record, !isOpen); err != nil {
			v.Problem(fmt.Errorf("%s at offset %d: %w", name, record.Offset, err))
		}
	}
	switch length, isKnown := lengths[name]; {
	case isOpen:
	case isKnown && end != length:
		v.Problem(fmt.Errorf("%s has %d bytes, but was sealed with %d", name, end, length))
	case last != "metadata" && last != "warcinfo":
		v.Problem(fmt.Errorf("%s ends at offset %d, in the middle of a visit", name, end))
	default:
		v.readable[name] = math.MaxInt64
	}
}

// expect reports a missing file the first time that it is named.
func (v *verifier) expect(name string) {
	if _, ok := v.readable[name]; !ok {
		v.readable[name] = 0
		v.Problem(fmt.Errorf("%s is missing", name))
	}
}

func (v *verifier) check(name string, r *Record, shouldBeIndexed bool) error {
	v.Records++
	if r.Header.Get(gowarc.WarcBlockDigest) != "sha1:"+Digest(r.Block) {
		return errors.New("the block digest is wrong")
	}
	if !r.IsCapture() {
		return nil
	}
	v.Captures++
	c, err := r.Answer(name)
	if err != nil {
		return err
	}
	v.originals.Add(r)
	if shouldBeIndexed && c.Replays() {
		v.index.Add(captureLine(v.keys.key(c.URL), c.Date, c.IndexEntry, 'W'))
	}
	if !c.IsRevisit() && Digest(c.Response.Payload) != c.Digest {
		return errors.New("the payload digest is wrong")
	}
	return nil
}

// captureLine leaves out the media type, which may have been sniffed.
func captureLine(key string, date time.Time, e IndexEntry, side byte) []byte {
	return fmt.Appendf(nil, "%s at offset %d (%s, %d bytes, status %d, revisit %t, %s, key %s %s)%c",
		e.Filename, e.Offset, e.URL, e.Length, e.Status, e.IsRevisit(), e.Digest, key, date.UTC().Format(timestampLayout), side)
}

func (v *verifier) readIndex(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	lines, previous := indexLines(file), ""
	for number := 1; lines.Scan(); number++ {
		key, date, e, err := ParseIndexLine(lines.Text())
		if err != nil {
			v.Problem(fmt.Errorf("%s:%d: %w", path, number, err))
			continue
		}
		if lines.Text() < previous {
			v.Problem(fmt.Errorf("%s:%d: the line is out of order", path, number))
		}
		previous = lines.Text()
		v.expect(e.Filename)
		if !e.Replays() {
			v.Hidden++
		} else if e.Offset < v.readable[e.Filename] {
			v.index.Add(captureLine(key, date, e, 'I'))
		}
	}
	return lines.Err()
}

func (v *verifier) matchIndex() {
	var indexed []byte
	unmatched := func() {
		if len(indexed) > 0 {
			v.Problem(fmt.Errorf("the index lists %s, but there is no such record", indexed))
		}
	}
	for line := range v.index.All() {
		switch capture := line[:len(line)-1]; {
		case line[len(line)-1] == 'I':
			unmatched()
			indexed = append(indexed[:0], capture...)
		case bytes.Equal(capture, indexed):
			indexed = indexed[:0]
		default:
			v.Problem(fmt.Errorf("the index lacks %s", capture))
		}
	}
	unmatched()
}
