package graph

import (
	"context"
	"encoding/binary"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sidecrawl/sidecrawl/internal/base/atomicfile"
	"github.com/sidecrawl/sidecrawl/internal/base/codec"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

const summaryFile = "hosts"

// summary is what the visits up to a mark in the journal say of each host. It lists, by
// name, the hosts that were visited or are linked to. It can always be made again.
type summary struct {
	Mark     journal.Mark `cbor:"1,keyasint"`
	Segments []segment    `cbor:"2,keyasint"` // oldest first
	Names    []string     `cbor:"3,keyasint"`
	States   []State      `cbor:"4,keyasint"` // by a host's own visits
	Proofs   []proof      `cbor:"5,keyasint"`
	Targets  [][]uint32   `cbor:"6,keyasint"` // places in Names
}

// loadSummary returns an empty one unless dir has one that is whole, and of this journal.
func loadSummary(dir string, file *journal.File) *summary {
	stored, err := os.ReadFile(filepath.Join(dir, summaryFile))
	if err != nil || len(stored) < 4 || binary.LittleEndian.Uint32(stored) != codec.Checksum(stored[4:]) {
		return new(summary)
	}
	s, err := codec.New[summary]().Decode(stored[4:])
	if err != nil || !file.Holds(s.Mark) {
		return new(summary)
	}
	return &s
}

// save writes the summary, and then removes the segments that it no longer names.
func (s *summary) save(dir string) error {
	encoded, err := codec.New[summary]().Encode(s)
	if err != nil {
		return err
	}
	checksum := binary.LittleEndian.AppendUint32(nil, codec.Checksum(encoded))
	if err := atomicfile.WriteBytes(filepath.Join(dir, summaryFile), append(checksum, encoded...)); err != nil {
		return err
	}
	files, err := os.ReadDir(dir)
	for _, file := range files {
		isSegment := slices.ContainsFunc(s.Segments, func(kept segment) bool { return kept.Name == file.Name() })
		if !isSegment && file.Name() != summaryFile {
			err = errors.Join(err, os.Remove(filepath.Join(dir, file.Name())))
		}
	}
	return err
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
	var kept []uint32
	for place := range e.Names {
		if isLinked[place] || e.States[place] != Unknown {
			kept = append(kept, uint32(place))
		}
	}
	slices.SortFunc(kept, func(a, b uint32) int { return strings.Compare(e.Names[a], e.Names[b]) })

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

func pick[T any](all []T, places []uint32) []T {
	picked := make([]T, len(places))
	for i, place := range places {
		picked[i] = all[place]
	}
	return picked
}

// summarySource is the graph of the hosts that are proven to exist, or are linked to.
type summarySource struct {
	*summary
	ids []int64 // -1 for a host that is no node
}

func (s *summary) source() Source {
	ids := make([]int64, len(s.Names))
	var next int64
	for place, isLinked := range s.linked() {
		ids[place] = -1
		if isLinked || s.Proofs[place] != noProof {
			ids[place] = next
			next++
		}
	}
	return summarySource{s, ids}
}

func (s summarySource) Nodes(ctx context.Context, use func(Node) error) error {
	for place, id := range s.ids {
		if id < 0 {
			continue
		}
		if err := use(Node{ID: id, Name: s.Names[place], State: max(s.States[place], Linked)}); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (s summarySource) Edges(ctx context.Context, use func(from, to int64) error) error {
	for from, targets := range s.Targets {
		for _, to := range targets {
			if err := use(s.ids[from], s.ids[to]); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}
