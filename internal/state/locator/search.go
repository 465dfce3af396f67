package locator

import (
	"iter"
	"slices"

	"github.com/sidecrawl/sidecrawl/internal/state/folder"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

// Search yields, in the journal's order, every start, command and new WARC file; the
// robots.txt files that other workers of a cluster fetched on its behalf; the
// last visit of each file, which says how long the file should be; and the visits with
// records that are about any of the topics. A few other visits come too, so the caller
// must check each.
func Search(dir folder.Dir, topics ...Topic) iter.Seq2[journal.Entry, error] {
	return func(yield func(journal.Entry, error) bool) {
		if err := search(dir, topics, yield); err != nil {
			yield(journal.Entry{}, err)
		}
	}
}

func search(dir folder.Dir, topics []Topic, yield func(journal.Entry, error) bool) error {
	entries, err := journal.Open(dir.Journal())
	if err != nil {
		return err
	}
	defer entries.Close()
	s := newSelection(topics)
	for r, err := range topicTable().rows(dir, entries) {
		if err != nil {
			return err
		}
		s.consider(r.offset, Topic{r.word(0), r.word(r.words() - 1)})
	}
	s.take(s.last)
	for _, offset := range s.offsets {
		e, err := entries.At(offset)
		if err != nil || !yield(e, nil) {
			return err
		}
	}
	return nil
}

// selection is the entries that a search will read.
type selection struct {
	topics  []Topic
	common  Topic // the bits that all the topics share, which rule out most rows at once
	last    int64 // the entry of the last row considered
	offsets []int64
}

func newSelection(topics []Topic) *selection {
	s := &selection{topics: topics, common: everything(), last: -1}
	for _, t := range topics {
		s.common = Topic{s.common.low & t.low, s.common.high & t.high}
	}
	return s
}

func (s *selection) consider(offset int64, about Topic) {
	if about == everything() {
		s.take(s.last)
		s.take(offset)
	} else if about.holds(s.common) && slices.ContainsFunc(s.topics, about.holds) {
		s.take(offset)
	}
	s.last = offset
}

func (s *selection) take(offset int64) {
	if n := len(s.offsets); offset >= 0 && (n == 0 || offset > s.offsets[n-1]) {
		s.offsets = append(s.offsets, offset)
	}
}
