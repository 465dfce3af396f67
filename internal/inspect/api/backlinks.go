package api

import (
	"context"

	"github.com/sidecrawl/sidecrawl/internal/links/backlinks"
)

// Backlinks returns some of the links to a page, host or domain from outside it.
func (c *Client) Backlinks(ctx context.Context, typed string, w Window) (List[backlinks.Row], error) {
	links := NewList[backlinks.Row](w)
	target, err := backlinks.ParseTarget(typed, "")
	if err != nil {
		return links, BadRequest("%v", err)
	}
	index, err := backlinks.Open(ctx, c.dir, nil)
	if err != nil {
		return links, err
	}
	defer index.Close()
	for row, err := range index.Links(ctx, target, backlinks.Filter{}) {
		if err != nil {
			return links, err
		}
		links.Add(row)
	}
	return links, nil
}
