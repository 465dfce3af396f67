package hosts

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"strings"

	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/ccindex"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
)

// A fact is a reversed name, a zero byte, one of these kinds, and that kind's numbers.
const (
	capturesFact = 'c'
	degreesFact  = 'd'
	rankFact     = 'r'
)

// Source says what is to be known of a graph's nodes.
type Source struct {
	Release *release.Release
	Level   release.Level
	Degrees bool
	Crawls  []string // whose captures are counted
	Workers int      // index files read at once
}

// FactName returns the reversed name that a fact is about.
func FactName(fact []byte) []byte { return fact[:bytes.IndexByte(fact, 0)] }

func startFact[Name string | []byte](b []byte, name Name, kind byte) []byte {
	return append(append(b, name...), 0, kind)
}

func appendNumbers(b []byte, numbers ...int64) []byte {
	for _, n := range numbers {
		b = binary.AppendUvarint(b, uint64(n))
	}
	return b
}

func readNumbers(b []byte, numbers ...*int64) (rest []byte) {
	for _, n := range numbers {
		value, length := binary.Uvarint(b)
		*n, b = int64(value), b[length:]
	}
	return b
}

func appendRank(b []byte, r release.Rank) []byte {
	b = appendNumbers(startFact(b, r.Name, rankFact), r.HarmonicPos, r.PageRankPos, r.Hosts)
	return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(b, math.Float64bits(r.Harmonic)), math.Float64bits(r.PageRank))
}

func readRank(name string, b []byte) release.Rank {
	r := release.Rank{Name: name}
	b = readNumbers(b, &r.HarmonicPos, &r.PageRankPos, &r.Hosts)
	r.Harmonic = math.Float64frombits(binary.BigEndian.Uint64(b))
	r.PageRank = math.Float64frombits(binary.BigEndian.Uint64(b[8:]))
	return r
}

// RankFacts emits a fact for each row of the rank table. Here and below, a fact is
// valid only during the call.
func (s Source) RankFacts(ctx context.Context, emit func(fact []byte)) error {
	var fact []byte
	return s.Release.Ranks(ctx, s.Level, func(rank release.Rank) error {
		fact = appendRank(fact[:0], rank)
		emit(fact)
		return nil
	})
}

// DegreeFacts emits a fact for each vertex.
func (s Source) DegreeFacts(ctx context.Context, emit func(fact []byte)) error {
	var fact []byte
	return scanDegrees(ctx, s.Release, s.Level, func(name []byte, d Degree) error {
		fact = appendNumbers(startFact(fact[:0], name, degreesFact), d.NodeID, d.InDegree, d.OutDegree)
		emit(fact)
		return nil
	})
}

// CaptureFacts emits the facts of one index file, each about the node that stands for
// its host in this graph.
func (s Source) CaptureFacts(read ccindex.Tallies, emit func(fact []byte)) error {
	node := strings.Clone
	switch {
	case s.Level == release.Domain:
		node = release.DomainOf
	case s.Release.StripsWWW():
		node = release.WithoutWWW
	}
	return captureFacts(read, node, emit)
}

func captureFacts(read ccindex.Tallies, node func(host string) string, emit func(fact []byte)) error {
	var fact []byte
	return read(func(host string, t *ccindex.Tally) {
		if !strings.Contains(host, "\x00") { // which no host name does
			fact = t.Append(startFact(fact[:0], release.Reverse(node(host)), capturesFact))
			emit(fact)
		}
	})
}

// Scan returns a pass over the index files of s, for every host.
func (s Source) Scan(ctx context.Context) (ccindex.Scan, error) {
	servers := s.Release.Servers()
	files, err := ccindex.Files(ctx, servers, s.Crawls)
	return ccindex.Scan{Client: servers.Client, Files: files, Workers: s.Workers}, err
}

// node is all that the facts say of one name.
type node struct {
	name    string
	ranks   []release.Rank // old domain tables list a few names twice
	degrees *Degree
	tally   ccindex.Tally
}

// Joiner gathers sorted facts by name.
type Joiner struct {
	node node
	use  func(*node) error
}

// Join returns a joiner that calls use for each ranked node.
func (s Source) Join(use func(Row) error) *Joiner {
	return &Joiner{use: func(n *node) error {
		for _, rank := range n.ranks {
			row, err := s.row(rank, n)
			if err == nil {
				err = use(row)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}}
}

func (s Source) row(rank release.Rank, n *node) (Row, error) {
	row := NewRow(rank)
	if s.Degrees {
		if n.degrees == nil {
			return row, fmt.Errorf("%s: row %d of the rank table names %s, which is not among the vertices", s.Release.Spec, rank.HarmonicPos, rank.Name)
		}
		row.setDegrees(*n.degrees)
	}
	if len(s.Crawls) > 0 {
		row.setCaptures(n.tally)
	}
	return row, nil
}

// Add takes the next fact.
func (j *Joiner) Add(fact []byte) error {
	name := FactName(fact)
	if string(name) != j.node.name {
		if err := j.Flush(); err != nil {
			return err
		}
		j.node.name = string(name)
	}
	switch n, numbers := &j.node, fact[len(name)+2:]; fact[len(name)+1] {
	case rankFact:
		n.ranks = append(n.ranks, readRank(n.name, numbers))
	case degreesFact:
		n.degrees = new(Degree)
		readNumbers(numbers, &n.degrees.NodeID, &n.degrees.InDegree, &n.degrees.OutDegree)
	case capturesFact:
		n.tally.Merge(numbers)
	}
	return nil
}

// Flush finishes the node at hand. It must follow the last fact.
func (j *Joiner) Flush() (err error) {
	if j.node.name != "" {
		err = j.use(&j.node)
	}
	j.node = node{ranks: j.node.ranks[:0]}
	return err
}
