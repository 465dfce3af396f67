package htmlscan

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/net/html"
	"pgregory.net/rapid"

	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
)

func holdsRawText(name string) bool {
	return slices.Contains([]string{"script", "style", "title", "textarea", "xmp"}, name)
}

// Both sides write a document as its text, untouched, with each tag spelt out in braces.
// Only names that the extractor could ask for are compared.
func spellTag(out *strings.Builder, name string, closing bool, attr func(string) ([]byte, bool)) {
	fmt.Fprintf(out, "{%q %v", strings.ReplaceAll(name, "\x00", "\uFFFD"), closing)
	for _, key := range []string{"a", "b", "href", "src", "class", "title"} {
		if value, ok := attr(key); ok && !closing {
			fmt.Fprintf(out, " %s=%q", key, value)
		}
	}
	out.WriteString("}")
}

func byScanner(in []byte) string {
	var out strings.Builder
	for s := New(in); ; {
		more := s.Next()
		out.Write(s.Text())
		if !more {
			return out.String()
		}
		if len(s.Name()) > 0 {
			spellTag(&out, string(s.Name()), s.IsEnd(), s.Attr)
			if !s.IsEnd() && holdsRawText(string(s.Name())) {
				out.Write(s.RawText())
			}
		}
	}
}

func byTokenizer(in []byte) string {
	var out strings.Builder
	for z := html.NewTokenizer(bytes.NewReader(in)); ; {
		switch kind := z.Next(); kind {
		case html.ErrorToken:
			return out.String()
		case html.TextToken:
			out.Write(z.Raw())
		case html.StartTagToken, html.SelfClosingTagToken, html.EndTagToken:
			token := z.Token()
			spellTag(&out, token.Data, kind == html.EndTagToken, func(key string) ([]byte, bool) {
				for _, a := range token.Attr {
					if a.Key == key {
						return []byte(a.Val), true
					}
				}
				return nil, false
			})
			if !holdsRawText(token.Data) {
				z.NextIsNotRawText()
			}
		}
	}
}

func compareWithTokenizer(t rapid.TB, in []byte) {
	if want, got := byTokenizer(in), byScanner(in); want != got {
		t.Fatalf("%.300q (-tokenizer +scanner):\n%s", in, cmp.Diff(want, got))
	}
	// A no-break space is deliberately made an ordinary one.
	plain := strings.NewReplacer("\u00a0", " ")
	if want, got := plain.Replace(html.UnescapeString(string(in))), plain.Replace(string(AppendText(nil, in))); want != got {
		t.Fatalf("entities of %.300q (-library +ours):\n%s", in, cmp.Diff(want, got))
	}
}

func TestScannerAgreesWithTokenizer(t *testing.T) {
	pieces := rapid.SampledFrom([]string{
		"<", ">", "</", "/", "<a", "<A ", "<a href=", " b=", "a", "=", `"`, "'", " ", "\r\n", "\x00", "é", "<!", "<!--", "-->", "--!>", "-", "<?",
		"<![CDATA[", "<!DOCTYPE", "<script>", "</script", "</SCRIPT>", "<title>", "</title>", "&", "&amp;", "&#038;", "&quot;", "&copy", "&#", "38", ";", "a long run of plain text here",
	})
	ofScripts := rapid.SampledFrom([]string{"<!--", "<!", "-->", "-", ">", "<", "</", "<script>", "<SCRIPT ", "<scripts", "</script>", "</script", "x"})
	testkit.Property(t, func(t *rapid.T) {
		for _, document := range rapid.SliceOfN(rapid.SliceOfN(pieces, 0, 20), 20, 20).Draw(t, "documents") {
			compareWithTokenizer(t, []byte(strings.Join(document, "")))
		}
		for _, script := range rapid.SliceOfN(rapid.SliceOfN(ofScripts, 0, 12), 20, 20).Draw(t, "scripts") {
			compareWithTokenizer(t, []byte("<script>"+strings.Join(script, "")+"<p>"))
		}
	})
}

func TestScannerAndSkimmerOnRealPages(t *testing.T) {
	for _, manual := range []struct{ dir, pages, installedBy string }{
		{"/usr/share/doc/sqlite3", "[a-b]*.html", "sqlite3-doc"},
		{"/usr/share/doc/postgresql-doc-15/html", "tutorial*.html", "postgresql-doc-15"},
	} {
		paths, _ := filepath.Glob(filepath.Join(testkit.Need(t, manual.dir, manual.installedBy), manual.pages))
		if len(paths) == 0 {
			t.Fatalf("%s has no pages", manual.dir)
		}
		for _, path := range paths {
			page, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			compareWithTokenizer(t, page)
			compareSkimmers(t, page)
		}
	}
	for _, path := range testkit.Must(filepath.Glob(testkit.Shared(t, "pages") + "/[0-3]*.gz")) {
		page := testkit.Must(io.ReadAll(testkit.Must(gzip.NewReader(bytes.NewReader(testkit.Must(os.ReadFile(path)))))))
		compareWithTokenizer(t, page)
		compareSkimmers(t, page)
	}
}

func FuzzScanner(f *testing.F) {
	f.Add([]byte(`<!doctype html><A href="x&amp;y&z=1" b='&lt' a=c/ =d><!-- e --!></a b><?f></>&#x41;`))
	f.Add([]byte(`<script><!--<script></script>--></script ><title>a</titles></title>`))
	f.Fuzz(func(t *testing.T, in []byte) { compareWithTokenizer(t, in) })
}
