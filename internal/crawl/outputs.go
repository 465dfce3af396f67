package crawl

import (
	"io"

	"github.com/sidecrawl/sidecrawl/internal/crawl/outputs"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
)

func writeOutputs(dir folder.Dir, log io.Writer, afresh bool) error {
	if afresh {
		return outputs.Rebuild(dir, log)
	}
	return outputs.Update(dir, log)
}
