package download

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/gofrs/flock"
)

// Derive keeps in the cache what was costly to compute from a file. Unless path exists,
// it empties home, a folder that holds path and earlier versions of it, and calls
// write, which must make path appear last and whole. Processes take turns.
func (c *Client) Derive(ctx context.Context, path, home string, write func() error) error {
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	if err := c.makeCache(); err != nil {
		return err
	}
	lock := flock.New(home + ".lock")
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return err
	}
	defer lock.Close()
	if _, err := os.Stat(path); err == nil { // whoever held the lock has made it
		return nil
	}
	if err := os.RemoveAll(home); err != nil {
		return err
	}
	return write()
}

func (c *Client) makeCache() error {
	if err := os.MkdirAll(c.CacheDir, 0o777); err != nil {
		return cacheError(err)
	}
	return nil
}

// cacheError hides the cause's kind: a cache that is missing must not pass for a missing file.
func cacheError(err error) error {
	return fmt.Errorf("using the download cache (set SIDECRAWL_CACHE to move it): %v", err) //nolint:errorlint // see above
}
