package cluster

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

func TestASnapshotDropsOnlyWhatSaysNothingNew(t *testing.T) {
	k, c := newPacker(), new(compaction)
	var history []envelope
	for i := range 9 {
		e, err := k.pack(&journal.Batch{
			Visits: []*journal.Visit{{URL: "http://a.test/", Status: i}},
			Offers: []journal.Offer{{URL: "http://b.test/", Hop: uint8(5 - i/4), IsRetry: i == 2}},
		})
		if err != nil {
			t.Fatal(err)
		}
		c.count(&e)
		history = append(history, e)
	}
	var kept []string
	for i, e := range history {
		e, err := c.sift(e, k)
		if err != nil {
			t.Fatal(err)
		}
		if e.Batch == nil {
			continue
		}
		p, err := k.unpack(&e)
		if err != nil {
			t.Fatal(err)
		}
		for _, v := range p.Visits {
			kept = append(kept, fmt.Sprint("visit ", v.Status))
		}
		for _, o := range p.Offers {
			kept = append(kept, fmt.Sprint("offer ", i, " at hop ", o.Hop))
		}
	}
	want := []string{"visit 0", "offer 0 at hop 5", "offer 2 at hop 5", "offer 4 at hop 4", "visit 5", "visit 6", "visit 7", "visit 8", "offer 8 at hop 3"}
	if !slices.Equal(kept, want) {
		t.Errorf("kept %q", kept)
	}
}

func TestAnAddressIsSharedWithAllUntilTheNewsHasGoneRound(t *testing.T) {
	b, began := addrBook{lease: 30 * time.Second, own: map[uint32]addrUse{}}, time.Now()
	b.setOthers([][]uint32{{1, 2}, {2}, {3}})
	sharers := func(after time.Duration) []int {
		return []int{b.sharers(1, began.Add(after)), b.sharers(2, began.Add(after)), b.sharers(4, began.Add(after))}
	}
	if early, late := sharers(0), sharers(15*time.Second); !slices.Equal(early, []int{3, 3, 3}) || !slices.Equal(late, []int{1, 2, 0}) {
		t.Errorf("at first %v, and later %v", early, late)
	}
	if now, later := b.announce(began.Add(time.Minute)), b.announce(began.Add(2*time.Minute)); !slices.Equal(now, []uint32{1, 2, 4}) || len(later) > 0 {
		t.Errorf("it announces %v, and later %v", now, later)
	}
}
