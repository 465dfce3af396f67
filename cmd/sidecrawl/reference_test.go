package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

var update = flag.Bool("update", false, "rewrite the generated parts of docs/")

const generatedMark = "<!-- What follows is made from the code: go test ./cmd/sidecrawl -run Reference -update -->\n"

func docPath(name string) string { return filepath.Join("..", "..", "docs", name) }

func readDoc(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(docPath(name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// wantGenerated compares a page, from its mark on, with what it should hold.
func wantGenerated(t *testing.T, name, want string) {
	t.Helper()
	introduction, got, _ := strings.Cut(readDoc(t, name), generatedMark)
	if *update {
		if err := os.WriteFile(docPath(name), []byte(introduction+generatedMark+want), 0o666); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(got, want); diff != "" {
		t.Errorf("docs/%s is out of date; run go test ./cmd/sidecrawl -run Reference -update\n%s", name, diff)
	}
}

// leaves returns the commands under a group that do something, in the order of the help.
func leaves(group *cobra.Command) (all []*cobra.Command) {
	for _, section := range append(group.Groups(), &cobra.Group{}) {
		for _, command := range group.Commands() {
			switch {
			case command.GroupID != section.ID || command.Hidden:
			case command.HasSubCommands():
				all = append(all, leaves(command)...)
			default:
				all = append(all, command)
			}
		}
	}
	return all
}

func nameOf(command *cobra.Command) string {
	return strings.TrimPrefix(command.CommandPath(), "sidecrawl ")
}

func TestCommandReference(t *testing.T) {
	var contents, sections strings.Builder
	contents.WriteString("\n| Command | Job |\n|---|---|\n")
	for _, command := range leaves(rootCommand()) {
		name := nameOf(command)
		fmt.Fprintf(&contents, "| [`%s`](#%s) | %s |\n", name, strings.ReplaceAll(name, " ", "-"), command.Short)
		fmt.Fprintf(&sections, "\n## %s\n\n```text\n%s\n\n%s\n", name, command.UseLine(), strings.TrimSpace(orShort(command)))
		if command.Example != "" {
			fmt.Fprintf(&sections, "\n%s\n", command.Example)
		}
		sections.WriteString("```\n")
		if command.HasAvailableFlags() {
			sections.WriteString("\n| Flag | Default | Meaning |\n|---|---|---|\n")
		}
		command.Flags().VisitAll(func(f *pflag.Flag) { sections.WriteString(flagRow(f)) })
	}
	wantGenerated(t, "commands.md", contents.String()+sections.String())
}

func orShort(command *cobra.Command) string {
	if command.Long == "" {
		return command.Short + "."
	}
	return command.Long
}

func flagRow(f *pflag.Flag) string {
	if f.Hidden {
		return ""
	}
	kind, usage := pflag.UnquoteUsage(f)
	spelling, byDefault := strings.TrimSpace("--"+f.Name+" "+strings.TrimSuffix(kind, "Array")), ""
	if f.Shorthand != "" {
		spelling = "-" + f.Shorthand + ", " + spelling
	}
	if !slices.Contains([]string{"", "false", "0", "[]"}, f.DefValue) {
		byDefault = "`" + strings.Trim(f.DefValue, "[]") + "`"
	}
	return fmt.Sprintf("| `%s` | %s | %s |\n", spelling, byDefault, strings.NewReplacer("|", `\|`, "$", `\$`, "*", `\*`, "<", `\<`).Replace(usage))
}
