package parser

import (
	"net/http"
	"strings"
	"testing"
)

func contentOf(body string) string {
	r := Response{URL: "https://a.example/", Status: 200, Header: http.Header{"Content-Type": {"text/html; charset=utf-8"}}, Body: []byte(body)}
	page := new(Extractor).Extract(r)
	var text []byte
	for _, part := range page.Content {
		text = append(text, page.Text[part.From:part.To]...)
	}
	return strings.Join(strings.Fields(string(text)), " ")
}

func TestContentIsWhatMarkupDoesNotCallAMenu(t *testing.T) {
	prose := strings.Repeat("word ", 60) + "end"
	for name, test := range map[string]struct{ body, want string }{
		"no markup":             {`<title>a</title><p>b</p><div>c</div>`, "b c"},
		"elements":              {`<header>a</header><nav>b</nav><p>c<aside>d</aside>e<footer>f</footer><address>g</address>`, "c e"},
		"roles":                 {`<div role="navigation">a</div>b<ul role=menu><li>c</ul>`, "b"},
		"names":                 {`<div id="site-footer">a</div><table class="x topNav"><tr><td>b</table><div class="unavailable">c</div>`, "c"},
		"nested":                {`<div class="menu"><div>a</div>b</div><div>c</div>`, "c"},
		"upper case":            {`<DIV CLASS="Menu">a</DIV>b`, "b"},
		"main":                  {`a<main>b<nav>c</nav>d</main>e`, "b d"},
		"a heading":             {`<header>a</header><main><header>b</header>c</main>`, "b c"},
		"an article's heading":  {`<article><header>a</header>b</article><header>c</header>`, "a b"},
		"main in a menu":        {`<div class="grid-for-nav">a<div role="main">b</div></div>`, "b"},
		"an empty main":         {`<main></main>a`, "a"},
		"a menu never closed":   {`<nav>a<p>b`, "a b"},
		"a stray end tag":       {`</div><nav>a</section>b</nav>c`, "c"},
		"prose beside a menu":   {`<div class="has-sidebar"><a href="x">a</a>` + prose + `</div>`, "a " + prose},
		"a long menu":           {`<div class="sidebar"><a href="x">` + prose + `</a></div>a`, "a"},
		"markup in a script":    {`<script>"<nav>"</script>a<!-- <nav> -->b</nav>`, "ab"},
		"a title in a picture":  {`<nav>a<svg><title>b</title></svg></nav>c`, "c"},
		"a title after content": {`<p>a</p><svg><title>b</title></svg>c`, "a b c"},
		"past the last mark":    {strings.Repeat("<div></div>", 20_000) + `<nav>a</nav>`, "a"},
	} {
		// Only a tag that is far from the end is skimmed.
		for _, padding := range []string{"", strings.Repeat(" ", 100)} {
			if got := contentOf(test.body + padding); got != test.want {
				t.Errorf("%s: the content is %.100q", name, got)
			}
		}
	}
}
