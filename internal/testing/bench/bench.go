//go:build linux

// Package bench holds what the benchmarks in its subfolders share. They measure whole
// processes by what the kernel charges them, and print figures; none is a test of speed.
package bench

import (
	"bytes"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"
)

// Pick chooses by $SIDECRAWL_BENCH: "smoke" only shows that a benchmark runs, "long"
// is the largest size, and anything else is the usual one.
func Pick[T any](smoke, usual, long T) T {
	switch os.Getenv("SIDECRAWL_BENCH") {
	case "smoke":
		return smoke
	case "long":
		return long
	}
	return usual
}

// Cost is what a process used.
type Cost struct {
	CPU, Wall time.Duration
	// PeakMemory is the most anonymous memory seen, in bytes, sampled every 20 ms.
	// Mapped files are left out, because the kernel can take their pages back.
	PeakMemory int64
}

// Run runs a command, which must succeed.
func Run(tb testing.TB, command *exec.Cmd) Cost {
	tb.Helper()
	cost, err := Measure(command)
	if err != nil {
		tb.Fatalf("%s: %v\n%s", command, err, command.Stderr)
	}
	return cost
}

// Measure runs a command to its end.
func Measure(command *exec.Cmd) (cost Cost, err error) {
	if command.Stderr == nil {
		command.Stderr = new(bytes.Buffer)
	}
	start := time.Now()
	if err := command.Start(); err != nil {
		return cost, err
	}
	ended := make(chan error, 1)
	ticker := time.NewTicker(20 * time.Millisecond)
	defer ticker.Stop()
	go func() { ended <- command.Wait() }()
	for {
		select {
		case <-ticker.C:
			cost.PeakMemory = max(cost.PeakMemory, AnonymousMemory(command.Process.Pid))
		case err := <-ended:
			cost.CPU = command.ProcessState.UserTime() + command.ProcessState.SystemTime()
			cost.Wall = time.Since(start)
			return cost, err
		}
	}
}

// AnonymousMemory returns a process's resident bytes that no file backs, or 0 if it has ended.
func AnonymousMemory(pid int) int64 {
	status, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/status")
	_, rest, _ := strings.Cut(string(status), "RssAnon:")
	number, _, _ := strings.Cut(rest, "kB")
	kilobytes, _ := strconv.ParseInt(strings.TrimSpace(number), 10, 64)
	return kilobytes << 10
}
