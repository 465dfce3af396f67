package ledger

import (
	"cmp"

	"github.com/sidecrawl/sidecrawl/frontier"
	"github.com/sidecrawl/sidecrawl/parser"
)

// inventoryRows bounds the rows in a part, and so how long a running crawl waits for it.
const inventoryRows = 10_000

// Inventory is one part of what the state knows of its pages beyond the journal. The parts
// give all the pages, then all the finds, then all the origins.
type Inventory struct {
	Pages   []PageEntries
	Finds   []frontier.Find
	Origins []OriginFiles
	Next    *Bookmark // nil after the last part
}

// PageEntries are the entries that tell of a page. Each is 0 if there is none.
type PageEntries struct {
	URL             parser.URL
	Key             uint64
	Entry           int64 // of its latest answer or, without one, its latest visit
	Later           int64 // of its latest visit, if that is another
	NearDuplicateOf int64
}

// OriginFiles are the entries that hold an origin's robots.txt and tdmrep.json, or 0.
type OriginFiles struct {
	Origin         string
	Robots, TDMRep int64
}

// Bookmark is where a part of an inventory starts. It stays good as the crawl goes on. The zero value is the beginning.
type Bookmark struct {
	Section int    // 0 for pages, 1 for finds and 2 for origins
	Row     []byte // the key of a page or an origin
	Part    int    // of the finds
}

// Inventory returns the part that starts at a bookmark.
func (w *View) Inventory(at Bookmark) Inventory {
	defer w.log.db.Shed()
	switch at.Section {
	case 0:
		return w.pageInventory(string(at.Row))
	case 1:
		finds, more := w.queue.Finds(at.Part)
		if more {
			return Inventory{Finds: finds, Next: &Bookmark{Section: 1, Part: at.Part + 1}}
		}
		return Inventory{Finds: finds, Next: &Bookmark{Section: 2}}
	}
	return w.originInventory(string(at.Row))
}

func (w *View) pageInventory(from string) Inventory {
	part := Inventory{Next: &Bookmark{Section: 1}}
	for row, page := range w.pages.EntriesFrom(from) {
		if len(part.Pages) == inventoryRows {
			part.Next = &Bookmark{Row: []byte(row)}
			break
		}
		if len(page.Visits) == 0 {
			continue
		}
		last := page.Visits[len(page.Visits)-1]
		entries := PageEntries{URL: page.URL, Key: w.Key(page.URL), Entry: cmp.Or(page.Answered, last), NearDuplicateOf: page.NearDuplicateOf}
		if last != entries.Entry {
			entries.Later = last
		}
		part.Pages = append(part.Pages, entries)
	}
	return part
}

func (w *View) originInventory(from string) (part Inventory) {
	for name, origin := range w.robots.From(from) {
		if len(part.Origins) == inventoryRows {
			part.Next = &Bookmark{Section: 2, Row: []byte(name)}
			break
		}
		part.Origins = append(part.Origins, OriginFiles{Origin: name, Robots: origin.Entry, TDMRep: origin.TDMRep.Entry})
	}
	return part
}

// IsTried reports whether the turn of the URL under key has ever come. It loads the labels.
func (w *View) IsTried(key uint64) bool {
	label := w.queue.Label(key)
	return label.State != frontier.Queued || label.Attempts > 0
}
