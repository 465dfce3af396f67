package api

import (
	"context"
	"fmt"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/filter/scope"
	"github.com/sidecrawl/sidecrawl/internal/ledger"
)

// Blocks returns the blocks in force: those of commands, and those of the last run's
// config. A folder without a crawl's state has none.
func (c *Client) Blocks(ctx context.Context) (*scope.Targets, error) {
	blocks := new(scope.Targets)
	if !c.dir.Exists() || c.dir.IsImported() {
		return blocks, nil
	}
	targets, err := ask(ctx, c, blocksQuestion{})
	if err != nil {
		return nil, fmt.Errorf("reading what is blocked: %w", err)
	}
	return blocks, blocks.Add(targets...)
}

type blocksQuestion struct{}

func (blocksQuestion) path() string { return "/blocks" }

func (blocksQuestion) answer(l *ledger.View, _ *Live, _ time.Time) []string {
	return termsOf(l).Blocks
}
