package scope

import (
	"slices"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/internal/base/textfile"
)

// ReadBlocklist adds the targets in a scope's blocklist, if it has one, to its Block.
func ReadBlocklist(c *config.Scope) error {
	if c.Blocklist == "" {
		return nil
	}
	listed, err := textfile.ReadList(c.Blocklist, ParseTarget)
	c.Block = slices.Concat(c.Block, listed)
	return err
}
