package pagetext

import (
	"net/http"
	"strings"
	"testing"

	"github.com/sidecrawl/sidecrawl/parser"
)

func response(contentType, body string) parser.Response {
	return parser.Response{URL: "https://a.example/", Status: 200, Header: http.Header{"Content-Type": {contentType}}, Body: []byte(body)}
}

func TestMainContentAndAllText(t *testing.T) {
	const story = "The ferry left the harbour at dawn, and the <a href=/gulls>gulls</a> followed it out to sea."
	plain := strings.NewReplacer("<a href=/gulls>", "", "</a>", "").Replace(story)
	for _, paragraphs := range []int{1, 12} { // readability treats a short page differently
		r := response("text/html", `<title>A  crossing</title><nav><a href=/>Home</a> <a href=/shop>Shop</a></nav><div hidden>Secret</div>
			<article>`+strings.Repeat("<p>"+story+"</p>", paragraphs)+`</article><footer>Imprint</footer><script>track()</script>`)
		body := strings.Repeat("\n\n"+plain, paragraphs)
		if got, want := Extract(r, Main), (Text{"A crossing", body[2:], "en"}); got != want {
			t.Errorf("main: got %q, want %q", got, want)
		}
		if got, want := Extract(r, All).Text, "Home Shop"+body+"\nImprint"; got != want {
			t.Errorf("all: got %q, want %q", got, want)
		}
	}
}

func TestAPageOfLinksGivesThemAndNotItsFooter(t *testing.T) {
	r := response("text/html", `<h1>Contents</h1><ul>`+strings.Repeat("<li><a href=/c>A chapter of the book</a>", 30)+
		`</ul><div class="footer">`+strings.Repeat("Copyright belongs to the authors, who reserve every right. ", 10)+`</div>`)
	if got := Extract(r, Main).Text; strings.Count(got, "A chapter") != 30 || strings.Contains(got, "Copyright") {
		t.Errorf("got %q", got)
	}
}

func TestAwkwardPages(t *testing.T) {
	for _, c := range []struct{ contentType, body, want string }{
		{"text/html", "<h1>Tides</h1>High at noon", "Tides\nHigh at noon"},
		{"text/html; charset=iso-8859-1", "<p>Caf\xe9", "Café"},
		{"text/html; charset=utf-8", "<p>a\xffb\x1b[2Jc", "a\uFFFDb[2Jc"},
		{"text/plain; charset=utf-8", "<b>one</b>\r\ntwo\r\n", "<b>one</b>\ntwo"},
		{"application/xhtml+xml", `<html><head><script src="a.js"/></head><body><p>one<br/>two</p></body></html>`, "one\ntwo"},
		{"text/html", strings.Repeat("<div>", 5000) + "deep down", "deep down"},
		{"text/html", `<body style="display: none"><p>Shown by a script`, "Shown by a script"},
		{"text/html", `<frameset><frame src=a></frameset>`, ""},
		{"text/html", "", ""},
	} {
		r := response(c.contentType, c.body)
		if got := Extract(r, All).Text; got != c.want {
			t.Errorf("%.60q: got %q, want %q", c.body, got, c.want)
		}
		if got := Extract(r, Main).Text; (got == "") != (c.want == "") {
			t.Errorf("%.60q: the main content is %q", c.body, got)
		}
	}
}

func TestLanguages(t *testing.T) {
	for body, want := range map[string]string{
		`<html lang=en><p>Die Fähre verließ den Hafen im Morgengrauen, und die Möwen folgten ihr noch lange auf das offene Meer hinaus.`: "de",
		`<p>Le bateau a quitté le port à l'aube, et les mouettes l'ont suivi longtemps vers le large.`:                                   "fr",
		`<meta charset=utf-8><p>请先运行 apt-get install sidecrawl 命令，然后打开配置文件并填写联系方式。`:                                                      "zh",
		`<html lang=pt-BR><p>Menu`:      "pt",
		`<p>Part IV. Client Interfaces`: "",
		`<p>12 345`:                     "",
	} {
		if got := Extract(response("text/html; charset=utf-8", body), Main).Language; got != want {
			t.Errorf("%s: got %q, want %q", body, got, want)
		}
	}
	for tag, want := range map[string]string{"EN": "en", "eng": "en", "pt_BR": "pt", "no": "nb", "english": "", "": "", "xx": ""} {
		if got, ok := LanguageCode(tag); ok != (want != "") || ok && got != want {
			t.Errorf("LanguageCode(%q) = %q, %v", tag, got, ok)
		}
	}
}
