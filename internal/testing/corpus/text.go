package corpus

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode"

	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
)

const (
	manualSources = "/usr/share/doc/python3.11/html/_sources"
	// Every article has this many paragraphs, and is written in as many edits.
	paragraphs = 4
)

// article is the beginning of one page of the manual.
type article struct {
	name       string // one word in lower case
	section    string
	paragraphs []string
}

func (a article) title() string { return capitalized(a.name) }

func capitalized(word string) string { return strings.ToUpper(word[:1]) + word[1:] }

// headline returns the first words of a paragraph.
func (a article) headline(paragraph int) string {
	return strings.Join(strings.Fields(a.paragraphs[paragraph])[:7], " ")
}

func sections() []string { return []string{"guides", "reference", "notes", "recipes", "internals"} }

// articles returns so many articles, the same each time.
func articles(tb testing.TB, count int) (all []article) {
	tb.Helper()
	files, _ := filepath.Glob(testkit.Need(tb, manualSources, "python3.11-doc") + "/library/*.rst.txt")
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			tb.Fatal(err)
		}
		name := strings.TrimSuffix(filepath.Base(file), ".rst.txt")
		prose := proseOf(string(text))
		isWord := strings.Trim(name, "abcdefghijklmnopqrstuvwxyz") == ""
		if !isWord || len(prose) < paragraphs {
			continue
		}
		all = append(all, article{name, sections()[len(all)%len(sections())], prose[:paragraphs]})
		if len(all) == count {
			return all
		}
	}
	tb.Fatalf("the manual has only %d articles of %d", len(all), count)
	return nil
}

// proseOf returns a source's paragraphs of running text, without what any program could take for markup.
func proseOf(source string) (prose []string) {
	isMarkup := func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) && c != '.' && c != ',' }
	for paragraph := range strings.SplitSeq(source, "\n\n") {
		words := strings.FieldsFunc(paragraph, isMarkup)
		if len(words) >= 20 && unicode.IsUpper(rune(strings.TrimSpace(paragraph)[0])) {
			prose = append(prose, strings.Join(words, " "))
		}
	}
	return prose
}
