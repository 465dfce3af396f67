package archive

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/nlnwa/gowarc/v3"

	"github.com/sidecrawl/sidecrawl/internal/extsort"
	"github.com/sidecrawl/sidecrawl/internal/wire"
	"github.com/sidecrawl/sidecrawl/parser"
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
}

// Problem notes a fault.
func (v *Verification) Problem(err error) {
	if v.Faults++; len(v.Problems) < maxProblems {
		v.Problems = append(v.Problems, err.Error())
	}
}

// verifier sorts what it reads, so that its memory does not grow with the archive.
type verifier struct {
	Verification
	index *extsort.Sorter // a line for each capture, then "W" if a WARC file has it or "I" if the index does
	ids   *extsort.Sorter // a record id and payload digest, then "0" if a response has them or "1" if a revisit needs them
	keys  keyer
}

// Verify reads every record in dir with gowarc's strict reader, recomputes its digests,
// finds each revisit's original, and holds the captures against the index file.
func Verify(dir, indexPath string) (result Verification, err error) {
	v := verifier{index: extsort.New("", 64<<20), ids: extsort.New("", 32<<20), keys: newKeyer()}
	defer func() { err = errors.Join(err, v.index.Close(), v.ids.Close()) }()
	v.Problems = []string{}
	names, err := Files(dir)
	if err != nil {
		return result, err
	}
	for _, name := range names {
		sealed, isOpen := strings.CutSuffix(name, OpenSuffix)
		if v.Files++; isOpen {
			v.Problem(fmt.Errorf("%s is not sealed: its crawl is running, or was killed and needs verify --repair", name))
		}
		for record, err := range Records(dir, sealed, 0) {
			if err != nil {
				v.Problem(err)
			} else if err := v.check(sealed, record); err != nil {
				v.Problem(fmt.Errorf("%s at offset %d: %w", name, record.Offset, err))
			}
		}
	}
	v.findOriginals()
	if err := v.readIndex(indexPath); err != nil {
		v.Problem(err)
	} else {
		v.matchIndex()
	}
	return v.Verification, nil
}

func (v *verifier) check(name string, r Record) error {
	v.Records++
	if r.Header.Get(gowarc.WarcBlockDigest) != "sha1:"+Digest(r.Block) {
		return errors.New("the block digest is wrong")
	}
	if r.Type() != "response" && r.Type() != "revisit" {
		return nil
	}
	v.Captures++
	response, err := wire.Parse(r.Block)
	if err != nil {
		return err
	}
	date, err := r.Header.GetTime(gowarc.WarcDate)
	if err != nil {
		return err
	}
	digest := strings.TrimPrefix(r.Header.Get(gowarc.WarcPayloadDigest), "sha1:")
	e := IndexEntry{URL: parser.URL(r.Header.Get(gowarc.WarcTargetURI)), Status: response.Status, Digest: digest, Length: r.Length, Offset: r.Offset, Filename: name}
	v.index.Add(captureLine(v.keys.key(e.URL), date, e, 'W'))
	if r.Type() == "revisit" {
		v.ids.Add([]byte(r.Header.Get(gowarc.WarcRefersTo) + " " + digest + "1"))
		return nil
	}
	v.ids.Add([]byte(r.Header.Get(gowarc.WarcRecordID) + " " + digest + "0"))
	if Digest(response.Payload) != digest {
		return errors.New("the payload digest is wrong")
	}
	return nil
}

// captureLine leaves out the media type, which may have been sniffed.
func captureLine(key string, date time.Time, e IndexEntry, side byte) []byte {
	return fmt.Appendf(nil, "%s at offset %d (%s, %d bytes, status %d, %s, key %s %s)%c",
		e.Filename, e.Offset, e.URL, e.Length, e.Status, e.Digest, key, date.UTC().Format(timestampLayout), side)
}

func (v *verifier) findOriginals() {
	var held []byte
	for line := range v.ids.All() {
		if id := line[:len(line)-1]; line[len(line)-1] == '0' {
			held = append(held[:0], id...)
		} else if !bytes.Equal(id, held) {
			v.Problem(fmt.Errorf("a revisit refers to %s, which no WARC file here holds", id))
		}
	}
}

func (v *verifier) readIndex(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	lines, previous := bufio.NewScanner(file), ""
	lines.Buffer(nil, 1<<20)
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
		v.index.Add(captureLine(key, date, e, 'I'))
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
