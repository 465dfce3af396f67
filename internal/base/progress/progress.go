// Package progress shows how far a long job has come: a bar on a terminal, and a
// plain line now and then anywhere else. A quick job shows nothing.
package progress

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

const (
	barInterval  = 200 * time.Millisecond
	lineInterval = 5 * time.Second
)

// IsTerminal reports whether w is a terminal.
func IsTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// Bar counts towards a total. It is safe for concurrent use.
type Bar struct {
	w        io.Writer
	label    string
	total    int64
	inBytes  bool
	interval time.Duration

	mu    sync.Mutex
	done  int64
	shown time.Time
	drawn *progressbar.ProgressBar

	doneWhenShown int64
	rate          float64 // a second
}

// Bytes returns a bar of bytes on w, which may be nil. An unknown total is -1.
func Bytes(w io.Writer, label string, total int64) *Bar {
	b := Count(w, label, total)
	b.inBytes = true
	return b
}

// Count is [Bytes] for things.
func Count(w io.Writer, label string, total int64) *Bar {
	b := &Bar{w: w, label: label, total: total, shown: time.Now(), interval: lineInterval}
	if IsTerminal(w) {
		b.interval = barInterval
	}
	return b
}

// Add counts n more.
func (b *Bar) Add(n int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.done += n
	if b.w == nil || time.Since(b.shown) < b.interval {
		return
	}
	b.measure()
	if b.interval == lineInterval {
		fmt.Fprintf(b.w, "%s: %s of %s%s\n", b.label, b.format(b.done), b.format(b.total), b.left())
		return
	}
	if b.drawn == nil {
		b.drawn = progressbar.NewOptions64(b.total, progressbar.OptionSetWriter(b.w), progressbar.OptionSetDescription(b.label),
			progressbar.OptionShowBytes(b.inBytes), progressbar.OptionShowCount(), progressbar.OptionSetWidth(20), progressbar.OptionSetSpinnerChangeInterval(0),
			progressbar.OptionSetPredictTime(false))
	}
	b.drawn.Describe(b.label + b.left())
	_ = b.drawn.Set64(b.done) // progress is not worth failing for
}

// measure updates the rate. It forgets the past, since a resumed job races through what it
// had cached, and that says nothing of the rest.
func (b *Bar) measure() {
	const memory = 15 * time.Second
	elapsed := time.Since(b.shown)
	latest := float64(b.done-b.doneWhenShown) / elapsed.Seconds()
	if b.rate == 0 {
		b.rate = latest
	}
	b.rate += (latest - b.rate) * min(float64(elapsed)/float64(memory), 1)
	b.shown = time.Now()
	b.doneWhenShown = b.done
}

func (b *Bar) left() string {
	if b.total <= b.done || b.rate <= 0 {
		return ""
	}
	const longest = 1e9 // seconds, which a duration can hold
	return fmt.Sprintf(", %s left", time.Duration(min(float64(b.total-b.done)/b.rate, longest))*time.Second)
}

// Close removes the bar from the terminal.
func (b *Bar) Close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.drawn != nil {
		_ = b.drawn.Clear()
	}
}

func (b *Bar) format(n int64) string {
	switch {
	case n < 0:
		return "an unknown total"
	case b.inBytes:
		return humanize.Bytes(uint64(n))
	}
	return humanize.Comma(n)
}
