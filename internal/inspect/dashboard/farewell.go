package dashboard

import (
	"net/http"
	"sync/atomic"
	"time"
)

// farewellPatience is how long a server that is closing waits for its pages to be told.
const farewellPatience = 15 * time.Second

// farewell lets open pages show how a crawl ended. Each keeps a request waiting, which is
// answered when the server is about to close; the page then loads its panels once more,
// and says when it has.
type farewell struct {
	closing chan struct{}
	left    chan struct{}
	waiting atomic.Int64
}

func newFarewell() *farewell {
	return &farewell{closing: make(chan struct{}), left: make(chan struct{})}
}

func (f *farewell) await(w http.ResponseWriter, r *http.Request) {
	f.waiting.Add(1)
	select {
	case <-f.closing:
		w.WriteHeader(http.StatusNoContent)
	case <-r.Context().Done():
		f.waiting.Add(-1)
	}
}

func (f *farewell) leave(w http.ResponseWriter, _ *http.Request) {
	select {
	case f.left <- struct{}{}:
	case <-time.After(time.Second): // the server has not been closing, or has given up
	}
	w.WriteHeader(http.StatusNoContent)
}

// say returns when every open page has had the last state, or has had time to.
func (f *farewell) say() {
	pages, patience := f.waiting.Load(), time.After(farewellPatience)
	close(f.closing)
	for range pages {
		select {
		case <-f.left:
		case <-patience:
			return
		}
	}
}
