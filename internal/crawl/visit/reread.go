package visit

import (
	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/fetcher"
	"github.com/sidecrawl/sidecrawl/internal/base/wire"
	"github.com/sidecrawl/sidecrawl/internal/filter/shingle"
	"github.com/sidecrawl/sidecrawl/internal/ledger"
)

// Rereader reads archived responses as a worker read them when they came.
type Rereader struct{ processor *processor }

// NewRereader returns a rereader, which sees every change of c.
func NewRereader(c *config.Config, phrases *shingle.Memory) Rereader {
	return Rereader{newPool(c, phrases).take()}
}

// Read fills in what a job's visit owes to the content of its response.
func (r Rereader) Read(job *ledger.Job, response *wire.Response) {
	r.processor.extractor.Agent = r.processor.config.Identity.Agent
	r.processor.read(job, &fetcher.Exchange{Status: response.Status, Header: response.Header, Payload: response.Payload, Truncated: job.Visit.Truncated})
}
