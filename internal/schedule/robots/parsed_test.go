package robots

import (
	"fmt"
	"slices"
	"testing"

	"github.com/sidecrawl/sidecrawl/parser"
)

func TestParsedFilesStayWithinTheirBudgetAsTheyGrow(t *testing.T) {
	file := []byte("User-agent: *\n")
	for n := range 10 {
		file = fmt.Appendf(file, "Disallow: /*page*%d\n", n)
	}
	parse := func() *parser.Robots { return parser.ParseRobots(file, "bot") }
	p := newParsedFiles(3 * int64(parse().Size()))
	for entry := range int64(5) {
		p.add(entry, parse())
	}
	rules, _ := p.get(2)
	if kept := p.byEntry.Keys(); !slices.Equal(kept, []int64{3, 4, 2}) {
		t.Fatalf("kept %v", kept)
	}
	rules.Check("https://a.example/page-that-readies-every-rule")
	p.get(2)
	if kept := p.byEntry.Keys(); !slices.Equal(kept, []int64{2}) {
		t.Errorf("beside a file that has grown, kept %v", kept)
	}
}
