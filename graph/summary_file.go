package graph

import (
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sidecrawl/sidecrawl/internal/base/atomicfile"
	"github.com/sidecrawl/sidecrawl/internal/base/codec"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

const summaryFile = "hosts"

// storedSummary has a summary's long lists as strings of bytes, which the codec takes in one piece.
type storedSummary struct {
	Mark     journal.Mark `cbor:"1,keyasint"`
	Segments []segment    `cbor:"2,keyasint"`
	Names    []byte       `cbor:"3,keyasint"` // each ends in a zero
	States   []State      `cbor:"4,keyasint"`
	Proofs   []proof      `cbor:"5,keyasint"`
	Targets  []byte       `cbor:"6,keyasint"` // varints: for each host their number, and the gaps between them
}

func (s *summary) pack() *storedSummary {
	stored := &storedSummary{Mark: s.Mark, Segments: s.Segments, States: s.States, Proofs: s.Proofs}
	for place, targets := range s.Targets {
		stored.Names = appendName(stored.Names, s.Names[place])
		stored.Targets = binary.AppendUvarint(stored.Targets, uint64(len(targets)))
		previous := uint32(0)
		for _, target := range targets {
			stored.Targets = binary.AppendUvarint(stored.Targets, uint64(target-previous))
			previous = target
		}
	}
	return stored
}

func (stored *storedSummary) unpack() *summary {
	s := &summary{Mark: stored.Mark, Segments: stored.Segments, States: stored.States, Proofs: stored.Proofs}
	s.Names = strings.Split(string(stored.Names), "\x00")[:len(s.States)]
	s.Targets = make([][]uint32, len(s.Names))
	rest := stored.Targets
	next := func() uint32 {
		value, n := binary.Uvarint(rest)
		rest = rest[n:]
		return uint32(value)
	}
	for place := range s.Targets {
		targets, target := make([]uint32, next()), uint32(0)
		for i := range targets {
			target += next()
			targets[i] = target
		}
		s.Targets[place] = targets
	}
	return s
}

// loadSummary returns an empty one unless dir has one that is whole, and of this journal.
func loadSummary(dir string, file *journal.File) *summary {
	stored, _ := os.ReadFile(filepath.Join(dir, summaryFile)) // one that cannot be read is as good as none
	s, err := codec.New[storedSummary]().DecodeChecked(stored)
	if err != nil || !file.Holds(s.Mark) {
		return new(summary)
	}
	return s.unpack()
}

// save writes the summary, and then removes the segments that it no longer names.
func (s *summary) save(dir string) error {
	encoded, err := codec.New[storedSummary]().EncodeChecked(s.pack())
	if err != nil {
		return err
	}
	if err := atomicfile.WriteBytes(filepath.Join(dir, summaryFile), encoded); err != nil {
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
