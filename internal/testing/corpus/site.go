package corpus

import (
	"net/http"
	"net/url"
	"sync"
)

// Host is the name under which every site expects to be asked.
const Host = "site.example"

// Site is one installed program. It asks the program once for each URL and repeats that
// answer, so that crawlers are compared on the same pages and the slow ones run once.
type Site struct {
	Seed    string
	Content map[string]bool // the names of the content pages

	nameOf  func(u *url.URL) string // the name that u has if it is content
	program http.Handler

	mu      sync.Mutex
	answers map[string]*answer
}

func newSite(start string, program http.Handler, nameOf func(u *url.URL) string) *Site {
	return &Site{
		Seed:    "http://" + Host + start,
		Content: map[string]bool{},
		nameOf:  nameOf,
		program: program,
		answers: map[string]*answer{},
	}
}

// ContentAt returns the name of the content page that a URL shows, if it shows one.
func (s *Site) ContentAt(u *url.URL) (name string, ok bool) {
	name = s.nameOf(u)
	return name, s.Content[name]
}

// Status returns the status with which the program answers a URL.
func (s *Site) Status(u *url.URL) int { return s.answerTo(u.RequestURI()).Status }

func (s *Site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.answerTo(r.URL.RequestURI()).replay(w)
}

func (s *Site) answerTo(target string) *answer {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.answers[target] == nil {
		s.answers[target] = ask(s.program, target)
	}
	return s.answers[target]
}

func targetOf(u *url.URL) string { return u.RequestURI() }
