package api

import (
	"context"
	"errors"
	"slices"

	"github.com/sidecrawl/sidecrawl/internal/backlinks"
	"github.com/sidecrawl/sidecrawl/internal/release"
	"github.com/sidecrawl/sidecrawl/parser"
)

// maxReferrers bounds the linking pages that an explanation weighs.
const maxReferrers = 1000

// referrers returns pages that link to u.
func (c *Client) referrers(ctx context.Context, u parser.URL) (pages []parser.URL, err error) {
	target, err := backlinks.ParseTarget(string(u), release.Page)
	if err != nil {
		return nil, err
	}
	index, err := backlinks.Open(ctx, c.dir, c.Log)
	if err != nil {
		return nil, err
	}
	defer index.Close()
	for row, err := range index.Links(ctx, target, backlinks.Filter{Internal: true}) {
		if err != nil {
			return nil, err
		}
		source := row.Source
		if row.Type == parser.Sitemap.String() && source.Target() == "/robots.txt" { // it speaks for the home page
			source = parser.URL(source.Origin() + "/")
		}
		if pages = append(pages, source); len(pages) == maxReferrers {
			break
		}
	}
	return slices.Compact(pages), nil
}

// Backlinks returns the first links to a page, host or domain from outside it.
func (c *Client) Backlinks(ctx context.Context, target string, limit int) ([]backlinks.Row, error) {
	rows, err := backlinks.Query(ctx, c.dir, target, limit)
	if errors.Is(err, backlinks.ErrTarget) {
		return nil, BadRequest("%v", err)
	}
	return rows, err
}
