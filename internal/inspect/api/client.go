package api

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/ledger/sharded"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
)

const (
	// patience is how long a call waits for a crawl that has its folder but no socket.
	patience    = 10 * time.Second
	keptAnswers = 64
	// answerLifetime bounds the age of what changes with time alone, as freshness does.
	answerLifetime = 10 * time.Minute
)

// Client asks about the crawl in a folder, whether it runs, has stopped or was killed.
// It holds nothing open between calls, so it never keeps a crawl from starting. It is
// safe for concurrent use.
type Client struct {
	dir folder.Dir

	// Every change of state is an entry in the journal. So what a resting crawl has
	// answered stands until the journal changes, and polling one costs a stat.
	answers *lru.Cache[string, []byte]
}

// NewClient returns a client of dir, which need not exist yet.
func NewClient(dir folder.Dir) *Client {
	answers, _ := lru.New[string, []byte](keptAnswers) // fails only on a size below one
	return &Client{dir: dir, answers: answers}
}

func ask[A any](ctx context.Context, c *Client, q question[A]) (A, error) {
	return reach[A](ctx, c, q.path(), q, func(request []byte) ([]byte, error) {
		era := time.Now().Truncate(answerLifetime).Unix()
		return remember(c, fmt.Sprint(era, q.path(), string(request)), func() (a A, err error) {
			l, err := ledger.OpenReadOnly(c.dir, sharded.New)
			if err != nil {
				return a, err
			}
			a = q.answer(l.View, nil, time.Now())
			return a, errors.Join(l.Log.Err(), l.Close())
		})
	})
}

// reach sends in to the running crawl or, if there is none, gives it to atRest.
func reach[Out, In any](ctx context.Context, c *Client, path string, in In, atRest func(request []byte) ([]byte, error)) (out Out, err error) {
	request, err := json.Marshal(in)
	if err := errors.Join(err, c.dir.Check()); err != nil {
		return out, err
	}
	for deadline := time.Now().Add(patience); ; {
		reply, err := call(ctx, c.dir, path, request)
		if errors.Is(err, errNoSocket) {
			reply, err = atRest(request)
		}
		switch {
		case err == nil:
			return out, json.Unmarshal(reply, &out)
		case StatusCode(err) != http.StatusServiceUnavailable:
			return out, err
		case time.Now().After(deadline):
			return out, &Error{http.StatusServiceUnavailable, fmt.Sprintf("the crawl in %s is reading its seeds or writing its outputs; try again in a moment", c.dir)}
		}
		select {
		case <-ctx.Done():
			return out, ctx.Err()
		case <-time.After(50 * time.Millisecond):
		}
	}
}

// remember returns, as JSON, what work gives for the journal as it now is.
func remember[A any](c *Client, key string, work func() (A, error)) ([]byte, error) {
	info, err := os.Stat(c.dir.Journal())
	if err != nil {
		return nil, err
	}
	key = fmt.Sprint(info.Size(), info.ModTime().UnixNano(), key)
	if reply, ok := c.answers.Get(key); ok {
		return reply, nil
	}
	a, err := work()
	if err != nil {
		return nil, err
	}
	reply, err := json.Marshal(a)
	if err == nil {
		c.answers.Add(key, reply)
	}
	return reply, err
}
