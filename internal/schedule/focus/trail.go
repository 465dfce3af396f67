package focus

import (
	"cmp"
	"strconv"

	"github.com/zeebo/xxh3"

	"github.com/sidecrawl/sidecrawl/parser"
)

// Trails groups folders that are likely to share a subject, on whatever hosts they lie. A folder
// joins the trail of the first page that links to it, or of the last convincing one. Seeds and
// home pages link to all sorts, so the folders that only they lead to each begin a trail.
type Trails struct {
	// Folders has a bounded number of slots, and a new folder takes an old one's.
	Folders map[uint16]Folder `cbor:"1,keyasint,omitempty"`
	// Tried counts the pages fetched from folders with a word in their label.
	Tried map[uint16]float32 `cbor:"2,keyasint,omitempty"`
}

// Folder is what links have told of a folder.
type Folder struct {
	Key     uint32   `cbor:"1,keyasint"`
	Trail   trail    `cbor:"2,keyasint,omitempty"`
	Label   []uint16 `cbor:"3,keyasint,omitempty"` // hashes of words in the first link to it
	IsTried bool     `cbor:"4,keyasint,omitempty"` // one of its pages has been fetched
}

// A trail is named by the key of its first folder. Zero is none.
type trail uint32

// rowKey is no host's name.
func (t trail) rowKey() string { return "/" + strconv.FormatUint(uint64(t), 36) }

// find returns u's folder, and whether it has been met.
func (t *Trails) find(u parser.URL) (Folder, bool) {
	key := uint32(xxh3.HashString(u.Host()+folderOf(u))) | 1
	if f := t.Folders[slotOf(key)]; f.Key == key {
		return f, true
	}
	return Folder{Key: key}, false
}

func slotOf(key uint32) uint16 { return uint16(key >> 1 % places) }

// notePage notes a fetched page and its links, and returns its trail.
func (t *Trails) notePage(u parser.URL, features Features, links []parser.Link, isConvincing bool) trail {
	if t.Folders == nil {
		t.Folders = map[uint16]Folder{}
	}
	if t.Tried == nil {
		t.Tried = map[uint16]float32{}
	}
	own, _ := t.find(u)
	own.IsTried = true
	var onward trail
	if features&isLink != 0 && u.Target() != "/" {
		own.Trail = cmp.Or(own.Trail, trail(own.Key))
		onward = own.Trail
	}
	for _, word := range own.Label {
		t.Tried[word]++
	}
	for i := range links {
		if links[i].Kind == parser.Anchor && links[i].URL.IsWeb() {
			t.noteLink(&links[i], onward, isConvincing)
		}
	}
	t.Folders[slotOf(own.Key)] = own
	return own.Trail
}

func (t *Trails) noteLink(link *parser.Link, from trail, isConvincing bool) {
	f, isMet := t.find(link.URL)
	if !isMet {
		f.Label = labelOf(link.Text)
	}
	if f.Trail == 0 || isConvincing {
		f.Trail = cmp.Or(from, f.Trail)
	}
	t.Folders[slotOf(f.Key)] = f
}

func labelOf(text string) (label []uint16) {
	const mostWords = 4
	for _, word := range words([]byte(text)) {
		if len(word) > 2 && !isFunctionWord(word) && len(label) < mostWords {
			label = append(label, uint16(xxh3.HashString(word)%places))
		}
	}
	return label
}

// leadTo returns the lead that a link to a page in f gives.
func (t *Trails) leadTo(u parser.URL, f Folder, features Features) lead {
	l := lead{url: u, features: features}
	if features.Detour() > 0 {
		l.staleness = t.staleness(f)
	}
	return l
}

// staleness is what a search for the topic takes off a folder's log-odds. One that is like none
// tried may yet turn out well. One that has been tried will hardly, nor one on its trail or labelled like it.
func (t *Trails) staleness(f Folder) (odds float64) {
	const tried, onTrail, labelled, halfTried = 1.1, 0.7, 2, 1.5
	if f.IsTried {
		odds = tried
	} else if f.Trail != 0 {
		odds = onTrail
	}
	for _, word := range f.Label {
		pages := float64(t.Tried[word])
		odds += labelled * pages / (pages + halfTried) / float64(len(f.Label))
	}
	return odds
}
