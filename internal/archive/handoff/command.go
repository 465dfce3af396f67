package handoff

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/mattn/go-shellwords"
)

// placeholder is the argument that stands for the file's path.
const placeholder = "{}"

// Command is a program and its arguments, of which at least one is the placeholder.
type Command []string

// ParseCommand splits a line at its spaces, minding quotes, and finds its program. No shell
// ever sees it. Without a {} among the arguments, the path comes last.
func ParseCommand(line string) (Command, error) {
	if _, err := exec.LookPath(line); err == nil { // a program's path may have spaces and backslashes
		return Command{line, placeholder}, nil
	}
	splitter := new(shellwords.Parser)
	words, err := splitter.Parse(line)
	switch {
	case err != nil:
		return nil, errors.New("it has an unclosed quote, or a shell's syntax; no shell runs it, so put that in a script")
	case splitter.Position >= 0:
		return nil, errors.New("no shell runs it, so it can have no ; | & < or >: put those in a script")
	case len(words) == 0:
		return nil, errors.New("it names no program")
	case slices.ContainsFunc(words, func(word string) bool { return word != placeholder && strings.Contains(word, placeholder) }):
		return nil, errors.New("{} must be an argument of its own")
	}
	if _, err := exec.LookPath(words[0]); err != nil {
		return nil, err
	}
	if !slices.Contains(words, placeholder) {
		words = append(words, placeholder)
	}
	return words, nil
}

// run fails with the last line that the program printed.
func (c Command) run(ctx context.Context, path string) error {
	args := slices.Clone(c[1:])
	for i := range args {
		if args[i] == placeholder {
			args[i] = path
		}
	}
	var printed tail
	process := exec.CommandContext(ctx, c[0], args...)
	process.Stdout = &printed
	process.Stderr = &printed
	process.WaitDelay = time.Second // a child that it leaves running may keep its output open
	err := process.Run()
	if err == nil || errors.Is(err, exec.ErrWaitDelay) {
		return nil
	}
	if line := printed.lastLine(); line != "" {
		return fmt.Errorf("%w: %s", err, line)
	}
	return err
}

// tail keeps the end of what is written to it.
type tail struct{ text []byte }

func (t *tail) Write(p []byte) (int, error) {
	const kept = 500
	t.text = append(t.text, p...)
	t.text = t.text[max(0, len(t.text)-kept):]
	return len(p), nil
}

func (t *tail) lastLine() string {
	text := bytes.TrimSpace(t.text)
	return string(text[bytes.LastIndexAny(text, "\r\n")+1:])
}
