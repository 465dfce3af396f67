package visit

import (
	"runtime"
	"sync"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/internal/archive"
	"github.com/sidecrawl/sidecrawl/internal/base/wire"
	"github.com/sidecrawl/sidecrawl/internal/filter/shingle"
	"github.com/sidecrawl/sidecrawl/parser"
)

// processor is the reusable memory with which one core reads and compresses responses.
type processor struct {
	config    *config.Config
	decoder   wire.Decoder
	extractor parser.Extractor
	composer  *archive.Composer
	text      *shingle.Text
	phrases   *shingle.Memory

	largeTurns chan struct{}
	isLarge    bool // it has one of them
}

// pool lends out processors, the one last used first, since the core's caches still have it.
//
// There is one for each core, and a few to spare. Without those, a worker that is
// preempted would leave all the others queueing, each with a response that grows cold.
type pool struct {
	config     *config.Config
	phrases    *shingle.Memory
	lent       chan struct{}
	largeTurns chan struct{}

	mu   sync.Mutex
	idle []*processor
}

func newPool(c *config.Config, phrases *shingle.Memory) *pool {
	const spare = 3
	return &pool{config: c, phrases: phrases, lent: make(chan struct{}, runtime.GOMAXPROCS(0)+spare), largeTurns: newLargeTurns()}
}

func (s *pool) take() (p *processor) {
	s.lent <- struct{}{}
	s.mu.Lock()
	defer s.mu.Unlock()
	if last := len(s.idle) - 1; last >= 0 {
		p, s.idle[last], s.idle = s.idle[last], nil, s.idle[:last]
		return p
	}
	return &processor{
		config: s.config, phrases: s.phrases, largeTurns: s.largeTurns,
		extractor: parser.Extractor{Agent: s.config.Identity.Agent}, composer: archive.NewComposer(), text: shingle.NewText(),
	}
}

func (s *pool) giveBack(p *processor) {
	if p.isLarge {
		<-s.largeTurns
	} else {
		s.mu.Lock()
		s.idle = append(s.idle, p)
		s.mu.Unlock()
	}
	<-s.lent
}
