package compare

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/sidecrawl/sidecrawl/graph"
	"github.com/sidecrawl/sidecrawl/internal/base/listing"
)

// NewHosts splits a crawl's new hosts by what they gave. Only the first kind are finds.
type NewHosts struct {
	WithPages int64 `json:"with_pages"`
	Failed    int64 `json:"failed"` // were asked, and gave errors, redirects or no answer
	Linked    int64 `json:"linked"` // were asked for no page
}

// The kinds of new host, as their lists are named.
const (
	withPages = "with-pages"
	failed    = "failed"
	linked    = "linked"
)

func (c *comparison) findPageGivers(ctx context.Context) (err error) {
	if c.ours.IsCrawl() {
		c.NewHosts = new(NewHosts)
		c.pageGivers, err = c.ours.PageGivers(ctx)
	}
	return err
}

func (c *comparison) addNewHost(n graph.Node) {
	var kind string
	switch {
	case c.NewHosts == nil: // files do not say
	case c.pageGivers[n.Name]:
		kind = withPages
		c.NewHosts.WithPages++
	case n.State == graph.Linked:
		kind = linked
		c.NewHosts.Linked++
	default:
		kind = failed
		c.NewHosts.Failed++
	}
	c.lists.add(newHosts, n.Name, kind)
}

// writeNewHosts writes seed files: one of them all, and one of each kind. A bare host lets
// a crawl try both schemes, and www.
func (c *comparison) writeNewHosts(ctx context.Context, p *page) error {
	err := c.writeSeeds(ctx, p, "new-hosts.txt", "", "")
	for _, list := range []struct{ kind, title string }{{withPages, " that gave a page"}, {failed, " that failed"}, {linked, " that were only linked"}} {
		name := "new-hosts-" + list.kind + ".txt"
		if c.NewHosts == nil {
			err = errors.Join(err, c.remove(name))
		} else if err == nil {
			err = c.writeSeeds(ctx, p, name, list.kind, list.title)
		}
	}
	return err
}

// writeSeeds writes the new hosts of one kind or, if that is empty, of all.
func (c *comparison) writeSeeds(ctx context.Context, p *page, file, kind, title string) error {
	shown := examples{Title: title}
	err := c.write(file, func(w io.Writer) error {
		return c.lists.read(ctx, newHosts, func(fields []string) error {
			name := c.ours.Plain(fields[0])
			if kind == "" {
				p.countSuffix(name)
			} else if kind != fields[1] {
				return nil
			}
			shown.Count++
			if shown.Count <= shownRows {
				shown.Names = append(shown.Names, name)
			}
			_, err := fmt.Fprintln(w, listing.Printable(name))
			return err
		})
	})
	isRepeated := kind == "" && c.NewHosts != nil // by the kinds
	if shown.Count > 0 && !isRepeated {
		p.Examples = append(p.Examples, shown)
	}
	return err
}
