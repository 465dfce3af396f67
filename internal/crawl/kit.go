package crawl

import (
	"runtime"
	"sync"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/internal/archive"
	"github.com/sidecrawl/sidecrawl/internal/base/wire"
	"github.com/sidecrawl/sidecrawl/internal/filter/shingle"
	"github.com/sidecrawl/sidecrawl/parser"
)

// kit is the reusable memory with which one processor reads and compresses responses.
type kit struct {
	config    *config.Config
	decoder   wire.Decoder
	extractor parser.Extractor
	composer  *archive.Composer
	text      *shingle.Text
	phrases   *shingle.Memory
	isBloated bool
}

// kitShelf lends out kits, the one last used first, since the processor's caches still have it.
//
// There is one for each processor, and a few to spare. Without those, a worker that is
// preempted would leave all the others queueing, each with a response that grows cold.
type kitShelf struct {
	config  *config.Config
	phrases *shingle.Memory
	lent    chan struct{}

	mu   sync.Mutex
	idle []*kit
}

func newKitShelf(c *config.Config, phrases *shingle.Memory) *kitShelf {
	const spare = 3
	return &kitShelf{config: c, phrases: phrases, lent: make(chan struct{}, runtime.GOMAXPROCS(0)+spare)}
}

func (s *kitShelf) take() (k *kit) {
	s.lent <- struct{}{}
	s.mu.Lock()
	defer s.mu.Unlock()
	if last := len(s.idle) - 1; last >= 0 {
		k, s.idle[last], s.idle = s.idle[last], nil, s.idle[:last]
		return k
	}
	return &kit{
		config: s.config, phrases: s.phrases,
		extractor: parser.Extractor{Agent: s.config.Identity.Agent}, composer: archive.NewComposer(), text: shingle.NewText(),
	}
}

func (s *kitShelf) giveBack(k *kit) {
	if !k.isBloated {
		s.mu.Lock()
		s.idle = append(s.idle, k)
		s.mu.Unlock()
	}
	<-s.lent
}
