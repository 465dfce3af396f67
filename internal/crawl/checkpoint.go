package crawl

import (
	"time"

	"github.com/sidecrawl/sidecrawl/internal/ledger"
)

const (
	checkpointEvery = 10 * time.Second
	// savePhrasesEvery bounds what a kill makes the guard against traps forget. Its verdicts are
	// in the journal; all it can lose is that some text is no longer new.
	savePhrasesEvery = 5 * time.Minute
)

// checkpoints commits the ledger's changes beside the crawl, one checkpoint at a time.
type checkpoints struct {
	log         *ledger.Log
	savePhrases func() error

	committed      chan error // nil unless one is being committed
	takenAt        time.Time
	length         int64 // of the journal then
	phrasesSavedAt time.Time
	stalled        time.Duration // waiting for them, in all
}

// takeIfDue takes a checkpoint if the last is old, and something has happened since.
func (c *checkpoints) takeIfDue(now time.Time) {
	if c.committed == nil && now.Sub(c.takenAt) >= checkpointEvery && c.log.Size() != c.length {
		c.take()
	}
}

// takeIfFull bounds the memory that changes take. If the last checkpoint is
// still being written it waits, and so holds up the fetchers.
func (c *checkpoints) takeIfFull() error {
	if !c.log.IsFull() {
		return nil
	}
	if err := c.await(); err != nil {
		return err
	}
	c.take()
	return nil
}

func (c *checkpoints) take() {
	commit, committed := c.log.Checkpoint(), make(chan error, 1)
	c.committed = committed
	c.takenAt, c.length = time.Now(), c.log.Size()
	savesPhrases := c.takenAt.Sub(c.phrasesSavedAt) > savePhrasesEvery
	if savesPhrases {
		c.phrasesSavedAt = c.takenAt
	}
	go func() {
		err := commit()
		if err == nil && savesPhrases {
			err = c.savePhrases()
		}
		committed <- err
	}()
}

// await returns when no checkpoint is being committed.
func (c *checkpoints) await() error {
	if c.committed == nil {
		return nil
	}
	since := time.Now()
	err := <-c.committed
	c.committed = nil
	c.stalled += time.Since(since)
	return err
}
