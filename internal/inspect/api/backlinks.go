package api

import (
	"context"
	"errors"

	"github.com/sidecrawl/sidecrawl/internal/links/backlinks"
)

// Backlinks returns the first links to a page, host or domain from outside it.
func (c *Client) Backlinks(ctx context.Context, target string, limit int) ([]backlinks.Row, error) {
	rows, err := backlinks.Query(ctx, c.dir, target, limit)
	if errors.Is(err, backlinks.ErrTarget) {
		return nil, BadRequest("%v", err)
	}
	return rows, err
}
