package pattern

import (
	"fmt"
	"slices"
	"testing"

	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

func suspect(format string, args ...any) Link {
	return Link{URL: parser.URL(origin + fmt.Sprintf(format, args...)), IsSuspect: true}
}

func always(parser.URL) bool { return true }
func never(parser.URL) bool  { return false }

// learn shows s an answer, whose status is 200 unless v has another.
func learn(s *Site, link Link, v journal.Visit, newLinks ...Link) (reopened []string) {
	v.URL = link.URL
	if v.Status == 0 {
		v.Status = 200
	}
	return s.Learn(&Answer{Link: link, Visit: &v, NewLinks: slices.Values(newLinks), IsFetched: always})
}

func redirectTo(u parser.URL) journal.Visit {
	return journal.Visit{Status: 301, Links: journal.Links{{URL: u, Kind: parser.Redirect}}}
}

// withViews returns a site that has answered its home page, and then four of a view.
func withViews(view journal.Visit) *Site {
	s := new(Site)
	learn(s, suspect("/"), journal.Visit{})
	for i := range 4 {
		learn(s, suspect("/wiki?do=print&id=%d", i), view)
	}
	return s
}

func TestFourViewsCloseTheirPatternAlone(t *testing.T) {
	const page = origin + "/wiki?id=1"
	for evidence, view := range map[string]journal.Visit{
		"4 noindex":             {Noindex: true},
		"4 canonical elsewhere": {Canonical: page, IsBarren: true},
		"4 redirected":          redirectTo(page),
		"4 duplicate":           {Original: &journal.Original{URL: page}},
	} {
		s := withViews(view)
		f := s.Judge(suspect("/wiki?id=9&do=print"), never)
		if !f.KeepsBack || f.Pattern != "/wiki?do=print&id" || f.Evidence.String() != evidence+", and none with content" {
			t.Errorf("%s: %+v, on %v", evidence, f, f.Evidence)
		}
		for _, other := range []string{"/wiki?id=9", "/shop?do=print&id=9", "/about"} {
			if f := s.Judge(suspect("%s", other), never); f.Standing != Open {
				t.Errorf("%s: %s is held against %s", evidence, f.Pattern, other)
			}
		}
		if f := s.Judge(Link{URL: origin + "/wiki?do=print&id=9"}, never); f.KeepsBack || f.Standing == Open {
			t.Errorf("%s: a link with a name should wait, and no more: %+v", evidence, f)
		}
	}
}

func TestSomeAnswersAreNoEvidence(t *testing.T) {
	for name, view := range map[string]journal.Visit{
		"new text with a canonical URL": {Canonical: origin + "/wiki"},
		"other numbers":                 {IsBarren: true, Trace: journal.Trace{Likeness: journal.OtherNumbers}},
	} {
		if s := withViews(view); s.IsWary {
			t.Errorf("%s raised doubt", name)
		}
	}
	s := new(Site)
	for i := range 100 {
		learn(s, suspect("/page?n=%d", i), journal.Visit{Noindex: true})
	}
	if s.IsWary {
		t.Error("noindex raised doubt on a site that says it everywhere")
	}
	s = withViews(journal.Visit{})
	for i := range 100 {
		learn(s, suspect("/list?n=%d", i), journal.Visit{Noindex: true}, Link{URL: origin + "/post"})
	}
	if s.IsWary {
		t.Error("lists that lead to content raised doubt")
	}
}

func TestSamplesGrowRarerAndOneReopens(t *testing.T) {
	s := withViews(journal.Visit{Noindex: true})
	var samples []int
	for i := range 200 {
		link := suspect("/wiki?do=print&id=%d", 10+i)
		if f := s.Judge(link, never); f.KeepsBack {
			s.KeepBack(f.Pattern)
		} else {
			samples = append(samples, i)
			learn(s, link, journal.Visit{Noindex: true})
		}
	}
	if want := []int{3, 13, 41, 123}; !slices.Equal(samples, want) {
		t.Errorf("sampled %v, want %v", samples, want)
	}
	reopened := learn(s, suspect("/wiki?do=print&id=999"), journal.Visit{})
	if f := s.Judge(suspect("/wiki?do=print&id=7"), never); f.Standing != Open || !slices.Equal(reopened, []string{"/wiki?do=print&id"}) {
		t.Errorf("content reopened %q, and left %+v", reopened, f)
	}
}

func TestRewriteKeepsBackOnlyWhatIsFetched(t *testing.T) {
	s := new(Site)
	for i := range 4 {
		link := suspect("/dir%d", i)
		learn(s, link, redirectTo(link.URL+"/"), Link{URL: link.URL + "/"})
	}
	link := Link{URL: origin + "/other"}
	f := s.Judge(link, always)
	if !f.KeepsBack || !f.IsRewrite || f.Pattern != "add-slash" || s.Judge(link, never).Standing != Open {
		t.Fatalf("with its counterpart fetched: %+v; without: %+v", f, s.Judge(link, never))
	}
	s.KeepBack(f.Pattern)
	if reopened := learn(s, suspect("/file"), journal.Visit{}); !slices.Equal(reopened, []string{"add-slash"}) {
		t.Errorf("a page that differs from its counterpart reopened %q", reopened)
	}
}

func TestSiteForgetsTheWeakestPatterns(t *testing.T) {
	s := withViews(journal.Visit{Noindex: true})
	for i := range 10 * maxPatterns {
		learn(s, suspect("/x?%c%c%c", 'a'+i%26, 'a'+i/26%26, 'a'+i/676), journal.Visit{Status: 404})
	}
	if f := s.Judge(suspect("/wiki?do=print&id=9"), never); len(s.Patterns) > maxPatterns || !f.KeepsBack {
		t.Errorf("%d patterns, and %+v", len(s.Patterns), f)
	}
}
