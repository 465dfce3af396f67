//go:build linux

package limits

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/gzip"

	"github.com/sidecrawl/sidecrawl/internal/testing/bench"
	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
)

// program is the real binary.
type program struct {
	*testing.B
	path      string
	mebibytes int // of writable memory that it may have
	seconds   int // of processor time
}

func newProgram(b *testing.B) program { return program{b, testkit.Binary(b), 1 << 10, 30} }

// capped also fixes the number of processors, as the program keeps buffers for each.
func (p program) capped(ctx context.Context, args ...string) *exec.Cmd {
	caps := fmt.Sprintf(`ulimit -d %d && ulimit -t %d && GOMAXPROCS=2 exec "$@"`, p.mebibytes<<10, p.seconds)
	return bench.Command(ctx, append([]string{"sh", "-c", caps, "sh", p.path}, args...)...)
}

// run returns all that a command printed. It must end by itself, and not by a cap or a panic.
func (p program) run(args ...string) (string, bench.Cost) {
	p.Helper()
	ctx, cancel := context.WithTimeout(p.Context(), 20*time.Minute)
	defer cancel()
	var output strings.Builder
	command := p.capped(ctx, args...)
	command.Stdout, command.Stderr = &output, &output
	cost, err := bench.Measure(command)
	if command.ProcessState == nil || !command.ProcessState.Exited() || strings.Contains(output.String(), "\ngoroutine ") {
		p.Errorf("%v: %v\n%.500s", args, err, &output)
	}
	return output.String(), cost
}

func (p program) report(name, said, want string, cost bench.Cost) {
	p.Helper()
	if !strings.Contains(said, want) {
		p.Errorf("%s: nothing says %q in:\n%.1500s", name, want, said)
	}
	p.Logf("%-45s %5.1f s CPU %5d MB", name, cost.CPU.Seconds(), cost.PeakMemory/1e6)
}

func (p program) write(dir, name string, parts ...[]byte) string {
	p.Helper()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, bytes.Join(parts, nil), 0o666); err != nil {
		p.Fatal(err)
	}
	return path
}

// bomb returns one gzip member that holds head, and then so many MiB of filler.
func bomb(head, filler string, mebibytes int) []byte {
	var out bytes.Buffer
	w, _ := gzip.NewWriterLevel(&out, gzip.BestSpeed) // in memory nothing can fail
	_, _ = w.Write([]byte(head))
	block := bytes.Repeat([]byte(filler), 1<<20/len(filler))
	for range mebibytes {
		_, _ = w.Write(block)
	}
	_ = w.Close()
	return out.Bytes()
}
