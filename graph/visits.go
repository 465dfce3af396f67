package graph

import (
	"context"
	"net/http"
	"slices"

	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

// readVisits sorts the edge store's visits by URL, the one that counts first.
func (s *Sorted) readVisits(ctx context.Context, dir folder.Dir, o Options) error {
	file, err := journal.Open(dir.Journal())
	if err != nil {
		return err
	}
	defer file.Close()
	visits := visitEncoder{Options: o}
	entries := file.OriginOutlines
	if o.Level == Page {
		entries = file.From
	}
	for e, err := range entries(0) {
		if err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if isRequest(e) {
			s.record = visits.append(s.record[:0], e)
			s.visits.Add(s.record)
		}
	}
	return nil
}

func isRequest(e journal.Framed) bool { return e.Visit != nil && e.Visit.Rule == "" }

// targets appends the distinct URLs or hosts that a visit's links count for.
func (o Options) targets(targets []string, v *journal.Visit) []string {
	if !v.SetsLinks() {
		return targets
	}
	own := nodeOf(v.URL, o.Level)
	for _, link := range v.Links {
		if target := nodeOf(link.URL, o.Level); target != own && target != "" && o.counts(link) {
			targets = append(targets, target)
		}
	}
	slices.Sort(targets)
	return slices.Compact(targets)
}

// nodeOf returns the URL itself, or its host, not yet reversed.
func nodeOf(u parser.URL, level Level) string {
	if level == Page {
		return string(u)
	}
	return u.Host()
}

func nameOf(node string, level Level) string {
	if level == Page {
		return node
	}
	return release.Reverse(node)
}

// stateOf returns what one visit says of its node, or Unknown if it makes no node.
func stateOf(v *journal.Visit, level Level, hasTargets bool) State {
	isAnswer := v.Status >= 200 && v.Status < 400
	switch {
	case v.Purpose == journal.Robots && level == Page && !hasTargets:
		return Unknown
	case v.Purpose == journal.Robots && level != Page && v.SetsLinks(), v.Purpose == journal.Asset && level != Page:
		return Linked
	case !isAnswer:
		return Failed
	case level == Page && (v.Purpose != journal.Page || v.Noindex || v.Status >= 300 && v.Status != http.StatusNotModified):
		return Dropped
	}
	return Crawled
}

// proof is how much a visit shows to be there.
type proof uint8

const (
	noProof proof = iota // so its node is one only if something links to it
	provesNode
	provesPage
)

func proofOf(v *journal.Visit, hasTargets bool) proof {
	const firstGuess = 3 // of a bare seed's forms: from here on they have a www. that the crawler added
	isPage := v.Purpose == journal.Page && (v.Status/100 == 2 || v.Status == http.StatusNotModified)
	isSilent := v.Status == 0 || v.Status == http.StatusBadGateway || v.Status == http.StatusGatewayTimeout // as a proxy reports it
	switch {
	case isPage:
		return provesPage
	case !hasTargets && (isSilent || v.Fallback >= firstGuess):
		return noProof
	}
	return provesNode
}

// latest calls use for the visit that counts for each URL.
func (s *Sorted) latest(ctx context.Context, use func(page parser.URL, state State, p proof, targets []string) error) error {
	var (
		v       visit
		page    parser.URL
		targets []string
	)
	return scan(ctx, s.visits, func(record []byte) error {
		v.decode(record)
		if string(v.url) == string(page) {
			return nil
		}
		page, targets = parser.URL(v.url), targets[:0]
		if v.state == Unknown {
			return nil
		}
		for target := range v.targets() {
			targets = append(targets, string(target))
		}
		return use(page, v.state, v.proof, targets)
	})
}

// Witnesses calls use for each page that gave a built graph an edge, with the names of
// that edge's ends, in the order of the pages' URLs. A folded graph has none.
func (s *Sorted) Witnesses(ctx context.Context, use func(page parser.URL, from, to string) error) error {
	return s.latest(ctx, func(page parser.URL, _ State, _ proof, targets []string) error {
		from := nameOf(nodeOf(page, s.level), s.level)
		for _, target := range targets {
			if err := use(page, from, nameOf(target, s.level)); err != nil {
				return err
			}
		}
		return nil
	})
}

// PageGivers calls use, once for each page of a built graph that was answered with success,
// with the name of its node. A node can be [Crawled] without one, by a redirect or a sitemap.
func (s *Sorted) PageGivers(ctx context.Context, use func(name string)) error {
	return s.latest(ctx, func(page parser.URL, _ State, p proof, _ []string) error {
		if p == provesPage {
			use(nameOf(nodeOf(page, s.level), s.level))
		}
		return nil
	})
}
