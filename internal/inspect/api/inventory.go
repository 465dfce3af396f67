package api

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/sidecrawl/sidecrawl/frontier"
	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/ledger/sharded"
)

// Terms are the rules by which a crawl's pages are handed on.
type Terms struct {
	Agent  string   // the name that sites address
	Blocks []string // targets
}

// Inventory gives use each part of the crawl's inventory, in order. A running crawl goes on
// between the parts, and may even end. One at rest cannot start meanwhile, so use must be quick.
func (c *Client) Inventory(ctx context.Context, use func(*ledger.Inventory)) (terms Terms, err error) {
	for at := new(ledger.Bookmark); at != nil; {
		q := inventoryQuestion{*at}
		a, err := reach[inventoryAnswer](ctx, c, q.path(), q, func([]byte) ([]byte, error) {
			var err error
			terms, err = c.inventoryAtRest(ctx, at, use)
			return []byte("{}"), err // which has no next part
		})
		if err != nil {
			return terms, err
		}
		use(&a.Inventory)
		if a.Terms != nil {
			terms = *a.Terms
		}
		at = a.Next
	}
	return terms, nil
}

// inventoryAtRest opens the folder once for all the parts, since after a kill that takes a recovery.
func (c *Client) inventoryAtRest(ctx context.Context, at *ledger.Bookmark, use func(*ledger.Inventory)) (Terms, error) {
	l, err := ledger.OpenReadOnly(c.dir, sharded.New)
	if err != nil {
		return Terms{}, err
	}
	for at != nil && ctx.Err() == nil {
		part := l.View.Inventory(*at)
		use(&part)
		at = part.Next
	}
	return termsOf(l.View), errors.Join(ctx.Err(), l.Log.Err(), l.Close())
}

func termsOf(l *ledger.View) Terms {
	return Terms{l.Config().Identity.Agent, slices.Concat(l.Config().Scope.Block, l.Totals().Steering.Blocked)}
}

type inventoryQuestion struct{ At ledger.Bookmark }

type inventoryAnswer struct {
	ledger.Inventory
	Terms *Terms // with the last part
}

func (inventoryQuestion) path() string { return "/inventory" }

// answer leaves out the finds of what is still queued, which in a broad crawl are most.
func (q inventoryQuestion) answer(l *ledger.View, _ *Live, _ time.Time) inventoryAnswer {
	a := inventoryAnswer{Inventory: l.Inventory(q.At)}
	a.Finds = slices.DeleteFunc(a.Finds, func(find frontier.Find) bool { return !l.IsTried(find.Key) })
	if a.Next == nil {
		a.Terms = new(termsOf(l))
	}
	return a
}
