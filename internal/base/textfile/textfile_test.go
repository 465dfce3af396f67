package textfile_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/sidecrawl/sidecrawl/internal/base/textfile"
	"github.com/sidecrawl/sidecrawl/internal/schedule/seeds"
)

func write(tb testing.TB, name, text string) string {
	tb.Helper()
	path := filepath.Join(tb.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		tb.Fatal(err)
	}
	return path
}

func parse(cell string) (string, error) {
	seed, err := seeds.Parse(cell)
	return strings.TrimPrefix(string(seed.URL), "https://"), err
}

func utf16(text string, mark unicode.BOMPolicy) string {
	encoded, _ := unicode.UTF16(unicode.LittleEndian, mark).NewEncoder().String(text)
	return encoded
}

func TestListsAsPeopleSaveThem(t *testing.T) {
	const clean = "a.example\nhttps://bücher.example/x,y;z\n"
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write([]byte(clean))
	_ = w.Close()
	want := []string{"a.example/", "xn--bcher-kva.example/x,y;z"}
	for name, text := range map[string]string{
		"clean":            clean,
		"list.gz":          packed.String(),
		"CRLF":             strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":               strings.ReplaceAll(clean, "\n", "\r"),
		"mark":             "\uFEFF" + clean,
		"UTF-16":           utf16(clean, unicode.UseBOM),
		"untidy":           "# caf\xe9, \"one\n\n \tA.EXAMPLE\u00a0 # first, best\n\n\uFEFFhttps://BÜCHER.example/x,y;z#part\t",
		"header":           "URL\n" + clean,
		"title":            "Our seeds, as of 01.02.2024\n\nurl\n" + clean,
		"quoted":           "\"url\"\n\"a.example\"\n\"https://bücher.example/x,y;z\"\n",
		"ranked":           "1,a.example\n2,\"https://bücher.example/x,y;z\"\n",
		"counted":          "  12 a.example\n   3 https://bücher.example/x,y;z\n",
		"tabs":             "\ta.example\tour #1\n2\thttps://bücher.example/x,y;z\t\n",
		"semicolons":       "sep=;\nSeeds;;\nRang;Adresse;Wert\n1;a.example;1,5\n;;\n2;\"https://bücher.example/x,y;z\";2.5\n",
		"two hosts":        "referrer,url\nb.example,a.example\nb.example,\"https://bücher.example/x,y;z\"\n",
		"notes":            "domain, note\na.example, \"two\nlines\"\n\"https://bücher.example/x,y;z\"\n",
		"failed cells":     "#N/A,a.example\n#DIV/0!,\"https://bücher.example/x,y;z\"\n#TODO! b.example\n",
		"failed tabs":      "rank\turl\tnote\n1\ta.example\t#REF!\n #NAME?\thttps://bücher.example/x,y;z\n",
		"aligned":          "host   tld  registered_domain\na.example   example  b.example\nhttps://bücher.example/x,y;z      b.example\n",
		"JSON":             `[{"domain":"b.example","url":"a.example"}` + "\n" + `,{"n": [1], "url": "https://b\u00fccher.example/x,y;z"}]`,
		"JSON lines":       `{"host_rev":"example.a","host":"a.example"}` + "\r\n\n" + `{"host":"bücher.example/x,y;z"}`,
		"titled by a host": "Report for b.example\nurl\n" + clean,
		"Latin-1 too":      "url,note\na.example,caf\xe9\nurl,note\n\"https://bücher.example/x,y;z\",\n,2 in all\n",
	} {
		if got, err := textfile.ReadList(write(t, name, text), parse); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: %q, %v", name, got, err)
		}
	}
}

func TestHeaderSettlesCommas(t *testing.T) {
	for header, want := range map[string]string{"url": "a.example/x,1", "url,rank": "a.example/x"} {
		if got, err := textfile.ReadList(write(t, "f", header+"\nhttps://a.example/x,1\n"), parse); err != nil || !slices.Equal(got, []string{want}) {
			t.Errorf("under %q: %q, %v", header, got, err)
		}
	}
}

func TestListErrors(t *testing.T) {
	for text, want := range map[string]string{
		"a.example\n\nnot a host\n":                   `f:3: "not a host"`,
		"Sites to see\n- a.example\n- b.example\n":    `f:2: "- a.example"`,
		"see a.example\nb.example\n":                  `f:1: "see a.example"`,
		"page=\\d+\nb.example\n":                      `f:1: "page=`,
		"[{\"url\":\"a.example\"},\n{\"url\":7}]":     `f:2: this object has no text under "url"`,
		"[{\"url\":\"a.example\"}":                    "f:1: the JSON is cut short",
		"{\"url\":\"a.example\"}\n{\"url\":\"b.":      "f:2: the JSON is cut short",
		"{\"url\":\"a.example\"}\nb.example\n":        "f:2: invalid character",
		"a.example\n#N/A\n":                           `f:2: "#N/A"`,
		"name,website\nA,n/a\nB,b.example\n":          `f:2: "n/a"`,
		"examplecom\na.example\n":                     `f:1: "examplecom"`,
		"htp://a.example\nb.example\n":                `f:1: "htp://a.example"`,
		"a.example,note\nb.example\n":                 `f:1: "a.example,note"`,
		"b\xfccher.example\n":                         "f:1: \"b\\xfccher.example\" is not UTF-8",
		"https://a.example/x,1\n":                     "f:1: ',' may divide columns",
		"a.example,b.example\n":                       "f:1: more than one column",
		"1,a.example\n2,https://b.example/x,y\n":      "f:2: this row has more cells",
		"url,note\na.example,\"open\nb.example,x\n":   "f:2: ",
		"note,url\nx,a.example\nroom # b,b.example\n": "f:3: this row ends before",
		"rank,url\n1,a.example\nb.example\n":          "f:3: ",
		"https://a.example/x https://b.example/y\n":   "f:1: ",
		utf16("a.example\n", unicode.IgnoreBOM):       "is not plain text",
		"PK\x03\x04\x14\x00\x06\x00[Content_Types].x": "is not plain text",
	} {
		if got, err := textfile.ReadList(write(t, "f", text), parse); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %q, %v; want %s", text, got, err, want)
		}
	}
}

func TestWeights(t *testing.T) {
	const want = "[{a.example/x 1234} {b.example/ 0.5}]"
	for _, text := range []string{
		"https://a.example/x,1234\nb.example,0.5\n",
		"url,clicks,views\n,(count),(count)\nhttps://a.example/x,1234,1\nb.example,0.5,2\n",
		"1234 https://a.example/x\n.5 b.example\n",
		"clicks\turl\n1 234\thttps://a.example/x\n50%\tb.example\n",
		"Klicks im Mai;\nSeite;Klicks\nhttps://a.example/x;1.234\nb.example;0,5\n",
		"Top pages,Clicks,Impressions,CTR\r\nhttps://a.example/x,\"1,234\",9,1%\r\nb.example,5E-1,8,2%\r\n",
	} {
		if got, err := textfile.ReadWeights(write(t, "f", text), parse); err != nil || fmt.Sprint(got) != want {
			t.Errorf("%q gave %v, %v", text, got, err)
		}
	}
	for text, want := range map[string]string{
		"a.example\nb.example\n":         "f:1: each row needs a URL and a number",
		"url,clicks\n":                   "f holds no URLs",
		"a.example,1,2\n":                "f:1: more than one column holds numbers",
		"a.example,1\nb.example,-2\n":    `f:2: "-2" is not a number`,
		"a.example,1\nb.example,NaN\n":   `f:2: "NaN" is not a number`,
		"a.example,1\nb.example,\n":      `f:2: "" is not a number`,
		"a.example;7\nb.example;1.234\n": `f:2: "1.234" could be 1.234 or 1234`,
		"a.example;1.5\nb.example;2,5\n": `f:2: "2,5" is not a number`,
	} {
		if got, err := textfile.ReadWeights(write(t, "f", text), parse); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, %v; want %s", text, got, err, want)
		}
	}
}

func FuzzTables(f *testing.F) {
	f.Add("Title\nurl;clicks\n\"a.example\";1,5 # note\n")
	f.Add("1\ta.example\n2 b.example\n")
	f.Add(`[{"url":"a.example"},{"url":"b.example"}]`)
	path := write(f, "f", "")
	f.Fuzz(func(t *testing.T, text string) {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		_, listErr := textfile.ReadList(path, parse)
		_, weightsErr := textfile.ReadWeights(path, parse)
		for _, err := range []error{listErr, weightsErr} {
			if err != nil && !strings.HasPrefix(err.Error(), path) {
				t.Errorf("the error does not name the file: %v", err)
			}
		}
	})
}
