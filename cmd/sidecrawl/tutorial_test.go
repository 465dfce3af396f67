package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestTutorial turns docs/tutorial.md into a script. Each command must succeed, and
// print the lines shown under it, whatever their numbers and spacing.
func TestTutorial(t *testing.T) {
	var script strings.Builder
	for _, block := range regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```").FindAllStringSubmatch(readDoc(t, "tutorial.md"), -1) {
		switch kind, text := block[1], block[2]; kind {
		case "toml":
			fmt.Fprintln(&script, "edit crawl.toml", scriptWords(strings.Split(text, "\n")))
		case "console":
			for line := range strings.Lines(text) {
				fmt.Fprintln(&script, scriptFor(strings.TrimSpace(line)))
			}
		default:
			t.Fatalf("this block would not be run:\n%s", text)
		}
	}
	script.WriteString("kill -INT web\nwait web\n")

	params := scriptParams(t)
	params.Files = []string{filepath.Join(t.TempDir(), "tutorial.txtar")}
	params.Cmds["edit"] = scriptEdit
	if err := os.WriteFile(params.Files[0], []byte(script.String()), 0o666); err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, params)
}

// scriptFor translates a line of a shell session. Where a reader lets time pass, a script waits for a file.
func scriptFor(line string) string {
	command, isCommand := strings.CutPrefix(line, "$ ")
	switch word, rest, _ := strings.Cut(command, " "); {
	case !isCommand:
		number := regexp.MustCompile(`\d(\d|\\\.|[,:])*(ms\b|s\b)?`)
		pattern := number.ReplaceAllLiteralString(regexp.QuoteMeta(strings.Join(strings.Fields(line), " ")), `\d[\d.,:hmµs]*`)
		return "stdout " + scriptWords([]string{"^ *" + strings.ReplaceAll(pattern, " ", " +") + "$"})
	case strings.HasPrefix(command, "sidecrawl demo --serve"):
		return "exec " + command + "web&\nwaitfor tutorial/crawl.toml"
	case strings.HasSuffix(command, "&"):
		return "! exec " + command + "crawl&"
	case command == "sleep 1; kill -9 $!":
		return "waitfor out/warc/*\nkill -KILL crawl\nwait crawl"
	case word == "cd":
		return command
	case word == "export":
		return "env " + rest
	}
	return "exec " + command
}

func scriptWords(words []string) string {
	for i, word := range words {
		words[i] = "'" + strings.ReplaceAll(word, "'", "''") + "'"
	}
	return strings.Join(words, " ")
}

// scriptEdit replaces with some lines what stands above [politeness] in a config.
func scriptEdit(ts *testscript.TestScript, _ bool, args []string) {
	_, rest, _ := strings.Cut(ts.ReadFile(args[0]), "\n[politeness]")
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.Join(args[1:], "\n")+"\n[politeness]"+rest), 0o666))
}
