package graph

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

// summary is what the visits up to a mark in the journal say of each host. It lists, by
// name, the hosts that were visited or are linked to. It can always be made again.
type summary struct {
	Mark     journal.Mark
	Segments []segment // oldest first
	Names    []string
	States   []State // by a host's own visits
	Proofs   []proof
	Targets  [][]uint32 // places in Names
}

// linked reports, for each host, whether any links to it.
func (s *summary) linked() []bool {
	isLinked := make([]bool, len(s.Names))
	for _, targets := range s.Targets {
		for _, target := range targets {
			isLinked[target] = true
		}
	}
	return isLinked
}

// summaryEditor changes a summary's rows. New hosts go to the end, until it renumbers them.
type summaryEditor struct {
	*summary
	sorted int               // how many of the names are in order
	places map[string]uint32 // of the hosts met so far, by their names before reversal
}

func (s *summary) edit() *summaryEditor { return &summaryEditor{s, len(s.Names), map[string]uint32{}} }

func (e *summaryEditor) placeOf(host []byte) uint32 {
	if place, ok := e.places[string(host)]; ok {
		return place
	}
	name := release.Reverse(string(host))
	place, isKnown := slices.BinarySearch(e.Names[:e.sorted], name)
	if !isKnown {
		place = len(e.Names)
		e.Names = append(e.Names, name)
		e.States = append(e.States, Unknown)
		e.Proofs = append(e.Proofs, noProof)
		e.Targets = append(e.Targets, nil)
	}
	e.places[string(host)] = uint32(place)
	return uint32(place)
}

// hostRow sums up one host's visits.
type hostRow struct {
	editor  *summaryEditor
	place   uint32
	state   State
	proof   proof
	targets map[uint32]bool
}

func (e *summaryEditor) restart(name string) *hostRow {
	return &hostRow{editor: e, place: e.placeOf([]byte(release.Reverse(name))), targets: map[uint32]bool{}}
}

func (r *hostRow) add(v *visit) {
	r.state = max(r.state, v.state)
	r.proof = max(r.proof, v.proof)
	for target := range v.targets() {
		r.targets[r.editor.placeOf(target)] = true
	}
}

func (r *hostRow) finish() {
	e := r.editor
	e.States[r.place] = r.state
	e.Proofs[r.place] = r.proof
	e.Targets[r.place] = slices.Collect(maps.Keys(r.targets))
}

// renumber puts the names in order again, and forgets those that nothing speaks of any more.
func (e *summaryEditor) renumber() {
	isLinked := e.linked()
	kept := slices.DeleteFunc(e.byName(), func(place uint32) bool { return !isLinked[place] && e.States[place] == Unknown })
	moved := make([]uint32, len(e.Names))
	for to, from := range kept {
		moved[from] = uint32(to)
	}
	for _, targets := range e.Targets {
		for i, target := range targets {
			targets[i] = moved[target]
		}
		slices.Sort(targets)
	}
	e.Names = pick(e.Names, kept)
	e.States = pick(e.States, kept)
	e.Proofs = pick(e.Proofs, kept)
	e.Targets = pick(e.Targets, kept)
}

// byName returns all places in the order of their names.
func (e *summaryEditor) byName() []uint32 {
	var added []uint32
	for place := e.sorted; place < len(e.Names); place++ {
		added = append(added, uint32(place))
	}
	slices.SortFunc(added, func(a, b uint32) int { return strings.Compare(e.Names[a], e.Names[b]) })
	places := make([]uint32, 0, len(e.Names))
	for place, name := range e.Names[:e.sorted] {
		for ; len(added) > 0 && e.Names[added[0]] < name; added = added[1:] {
			places = append(places, added[0])
		}
		places = append(places, uint32(place))
	}
	return append(places, added...)
}

func pick[T any](all []T, places []uint32) []T {
	picked := make([]T, len(places))
	for i, place := range places {
		picked[i] = all[place]
	}
	return picked
}

// graph returns that of the hosts that are proven to exist, or are linked to.
func (s *summary) graph(ctx context.Context) (*Graph, error) {
	var places []int // of the nodes
	ids := make([]uint32, len(s.Names))
	edges := 0
	for place, isLinked := range s.linked() {
		if isLinked || s.Proofs[place] != noProof {
			ids[place] = uint32(len(places))
			places = append(places, place)
			edges += len(s.Targets[place])
		}
	}
	g, err := loadNodes(ctx, func(ctx context.Context, use func(Node) error) error {
		for _, place := range places {
			if err := use(Node{Name: s.Names[place], State: max(s.States[place], Linked)}); err != nil {
				return err
			}
		}
		return ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	out := lists{make([]int, 1, len(places)+1), make([]uint32, 0, edges)}
	for _, place := range places {
		for _, target := range s.Targets[place] {
			out.ids = append(out.ids, ids[target])
		}
		out.starts = append(out.starts, len(out.ids))
	}
	g.setEdges(out)
	return g, nil
}
