//go:build linux

package bench

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
)

// Pinned returns the command line that runs args on one processor.
func Pinned(tb testing.TB, args ...string) []string {
	tb.Helper()
	var allowed unix.CPUSet
	if err := unix.SchedGetaffinity(0, &allowed); err != nil {
		tb.Fatal(err)
	}
	cpu := 0
	for !allowed.IsSet(cpu) {
		cpu++
	}
	return append([]string{testkit.Program(tb, "taskset", "util-linux"), "--cpu-list", strconv.Itoa(cpu)}, args...)
}

// Profiled returns the command line that runs args under perf if $SIDECRAWL_PROFILE
// names a file for its samples, and otherwise args.
func Profiled(args ...string) []string {
	if path := os.Getenv("SIDECRAWL_PROFILE"); path != "" {
		return append([]string{"perf", "record", "--quiet", "--event=cpu-clock", "--freq=999", "-g", "--output=" + path, "--"}, args...)
	}
	return args
}

// Command returns a command that is killed when ctx ends, or the benchmark does.
func Command(ctx context.Context, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, args[0], args[1:]...)
	command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if args[0] == "perf" { // killed, it would lose its samples and leave its child running
		command.SysProcAttr.Pdeathsig = syscall.SIGTERM
		command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }
	}
	return command
}

const childArgument = "child"

// Child returns the command line that does a job in a process of its own, so that its
// cost can be told from the benchmark's. The package's TestMain must call [Main].
func Child[Job any](tb testing.TB, job Job) []string {
	tb.Helper()
	self, err := os.Executable()
	if err != nil {
		tb.Fatal(err)
	}
	encoded, err := json.Marshal(job)
	if err != nil {
		tb.Fatal(err)
	}
	return []string{self, childArgument, string(encoded)}
}

// Main runs a package's benchmarks or, in a process from [Child], its job.
func Main[Job any](m *testing.M, do func(Job) error) {
	if len(os.Args) != 3 || os.Args[1] != childArgument {
		m.Run()
		return
	}
	var job Job
	err := json.Unmarshal([]byte(os.Args[2]), &job)
	if err == nil {
		err = do(job)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

// CPUTime returns the processor time that this process has used.
func CPUTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // fails only on bad arguments
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
