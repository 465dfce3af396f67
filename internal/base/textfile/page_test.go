package textfile_test

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/sidecrawl/sidecrawl/internal/base/textfile"
)

func TestPagesAsPeopleSaveThem(t *testing.T) {
	for name, content := range map[string]string{
		"utf-8.html":   "<meta charset=utf-8><script>var x</script><p>Névé\r\n<p>firn",
		"latin-1.HTM":  "<meta http-equiv=Content-Type content='text/html; charset=iso-8859-1'><p>N\xe9v\xe9 firn",
		"utf-16.html":  utf16("<meta charset=utf-8><p>N&eacute;vé firn", unicode.UseBOM),
		"index.php":    "<p>Névé <b>firn</b>",
		"notepad.txt":  utf16("Névé\r\nfirn", unicode.UseBOM),
		"late-mark.md": strings.Repeat(" ", 2000) + "Névé firn",
	} {
		if got, err := textfile.ReadPage(write(t, name, content)); err != nil || strings.Join(strings.Fields(string(got)), " ") != "Névé firn" {
			t.Errorf("%s: %q, %v", name, got, err)
		}
	}
	for _, c := range []struct{ name, content, want string }{
		{"a.txt", "N\xe9v\xe9", "a.txt is not UTF-8"},
		{"a.html", "<script>render()</script>", "a.html holds no text"},
		{"a.pdf", "%PDF-1.7\n\x00", "a.pdf is not plain text"},
	} {
		if got, err := textfile.ReadPage(write(t, c.name, c.content)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: %q, %v; want %s", c.name, got, err, c.want)
		}
	}
}
