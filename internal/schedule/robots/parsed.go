package robots

import (
	"math"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/sidecrawl/sidecrawl/parser"
)

// parsedBudget holds the usual files of 20,000 hosts, or a dozen of the largest.
const parsedBudget = 64 << 20

// parsedFiles keeps the files that were used last, by their entries, within a number of
// bytes. One that is dropped is read from the journal again.
type parsedFiles struct {
	byEntry *simplelru.LRU[int64, *parsedFile]
	room    int64
	last    *parsedFile // which may have grown in use
}

type parsedFile struct {
	rules *parser.Robots
	size  int64
}

func newParsedFiles(budget int64) *parsedFiles {
	p := &parsedFiles{room: budget}
	p.byEntry, _ = simplelru.NewLRU(math.MaxInt, func(_ int64, f *parsedFile) { p.room += f.size }) // fails only on a size below one
	return p
}

func (p *parsedFiles) get(entry int64) (*parser.Robots, bool) {
	p.weighLast()
	f, ok := p.byEntry.Get(entry)
	if !ok {
		return nil, false
	}
	p.last = f
	return f.rules, true
}

func (p *parsedFiles) add(entry int64, rules *parser.Robots) {
	p.weighLast()
	p.byEntry.Remove(entry)
	p.last = &parsedFile{rules: rules}
	p.byEntry.Add(entry, p.last)
}

// weighLast makes room for the file last handed out, which itself stays whatever its size.
func (p *parsedFiles) weighLast() {
	if p.last == nil {
		return
	}
	size := int64(p.last.rules.Size())
	p.room -= size - p.last.size
	p.last.size = size
	p.last = nil
	for p.room < 0 && p.byEntry.Len() > 1 {
		p.byEntry.RemoveOldest()
	}
}

func (p *parsedFiles) clear() {
	p.last = nil
	p.byEntry.Purge()
}
