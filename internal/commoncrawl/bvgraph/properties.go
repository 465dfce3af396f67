package bvgraph

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const (
	graphClass    = "it.unimi.dsi.webgraph.BVGraph"
	bigGraphClass = "it.unimi.dsi.big.webgraph.BVGraph"

	// WebGraph's defaults, which are also what is written.
	windowSize  = 7
	maxRefCount = 3
	minInterval = 4
	zetaK       = 3
)

// Properties is what a reader must know of a graph.
type Properties struct {
	Nodes, Arcs int64

	window, minInterval, zetaK int64
	// The codes that compressionflags can change.
	degrees, references, blockCounts, blocks, residuals code
}

type code uint8

const (
	unary code = iota
	gamma
	delta
	zeta
)

func defaults() Properties {
	return Properties{window: windowSize, minInterval: minInterval, zetaK: zetaK, degrees: gamma, references: unary, blockCounts: gamma, blocks: gamma, residuals: zeta}
}

// ParseProperties reads the text of a .properties file.
func ParseProperties(text string) (Properties, error) {
	values := map[string]string{}
	for line := range strings.Lines(text) {
		key, value, _ := strings.Cut(line, "=")
		values[strings.TrimSpace(key)] = strings.TrimSpace(value)
	}
	p := defaults()
	if class := strings.TrimPrefix(values["graphclass"], "class "); class != graphClass && class != bigGraphClass {
		return p, fmt.Errorf("graphclass is %.80q, and only %s can be read", class, graphClass)
	}
	for _, field := range []struct {
		key         string
		value       *int64
		least, most int64
		isRequired  bool
	}{
		{"version", new(int64), 0, 0, false},
		{"nodes", &p.Nodes, 0, 1 << 50, true},
		{"arcs", &p.Arcs, 0, 1 << 62, true},
		{"windowsize", &p.window, 0, 1 << 16, false},
		{"minintervallength", &p.minInterval, 0, 1 << 31, false},
		{"zetak", &p.zetaK, 1, 16, false},
	} {
		text, ok := values[field.key]
		if !ok && !field.isRequired {
			continue
		}
		n, err := strconv.ParseInt(text, 10, 64)
		if err != nil || n < field.least || n > field.most {
			return p, fmt.Errorf("%s is %.40q, and should be a number from %d to %d", field.key, text, field.least, field.most)
		}
		*field.value = n
	}
	err := p.setCodes(values["compressionflags"])
	return p, err
}

func (p *Properties) setCodes(flags string) error {
	parts := map[string]*code{
		"OUTDEGREES": &p.degrees, "REFERENCES": &p.references, "BLOCK_COUNT": &p.blockCounts,
		"BLOCKS": &p.blocks, "RESIDUALS": &p.residuals, "OFFSETS": new(code),
	}
	for flag := range strings.FieldsSeq(strings.ReplaceAll(flags, "|", " ")) {
		cut := strings.LastIndexByte(flag, '_')
		part := parts[flag[:max(cut, 0)]]
		index := slices.Index([]string{"UNARY", "GAMMA", "DELTA", "ZETA"}, flag[cut+1:])
		if part == nil || index < 0 {
			return fmt.Errorf("the compression flag %.40q is not supported: only unary, gamma, delta and zeta codes are", flag)
		}
		*part = code(index)
	}
	return nil
}

func formatProperties(nodes, arcs, bits int64) string {
	return fmt.Sprintf("#BVGraph properties\ngraphclass=%s\nversion=0\nnodes=%d\narcs=%d\nwindowsize=%d\nmaxrefcount=%d\nminintervallength=%d\nzetak=%d\ncompressionflags=\nbitsperlink=%.3f\n",
		graphClass, nodes, arcs, windowSize, maxRefCount, minInterval, zetaK, float64(bits)/float64(cmp.Or(arcs, 1)))
}
