package corpus

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
)

// UseMod is a UseModWiki of so many articles. It forgets history after two weeks, so its edits are recent.
func UseMod(tb testing.TB, count int) *Site {
	tb.Helper()
	program := testkit.Need(tb, "/usr/lib/cgi-bin/wiki.pl", "usemod-wiki")
	w := newWorkshop(tb)
	w.write("config", "do '/etc/usemod-wiki/config'; $DataDir = '$DIR/data'; $UseLookup = 0; 1;")
	load := `local $_ = 'nocgi'; do '` + program + `'; $UseModWiki::ConfigFile = '$DIR/config';`
	pages := wikiPages(tb, count, dialect{
		home:    "HomePage",
		section: func(name string) string { return "List_Of_" + capitalized(name) },
		article: article.title,
		link:    doubleBrackets,
	})
	script := `BEGIN { *CORE::GLOBAL::time = sub { $main::now } }` + load + `
		sub edit {
			my ($title, $when, $summary, $text) = @_;
			$main::now = $when;
			local %ENV = (REQUEST_METHOD => 'GET', REMOTE_ADDR => '192.0.2.1', PATH => $ENV{PATH},
				QUERY_STRING => "title=$title&oldtime=1&summary=$summary&text=$text");
			if (fork) { wait } else { UseModWiki::DoWikiRequest(); exit }
		}`
	began := time.Now().Add(-7 * 24 * time.Hour)
	for i, page := range pages {
		for edit, text := range page.revisions {
			when := began.Add(time.Duration(i*paragraphs+edit) * 17 * time.Minute)
			script += fmt.Sprintf("edit('%s', %d, '%s', '%s');\n", page.name, when.Unix(), url.QueryEscape(summary(edit)), url.QueryEscape(flushLists(text)))
		}
	}
	w.run("", "perl", w.write("fill.pl", "use CGI;"+script))
	wrapper := w.write("wiki.pl", "#!/usr/bin/perl\n"+load+"UseModWiki::DoWikiRequest();")
	return newSite("/wiki.pl", w.script("/wiki.pl", wrapper), func(u *url.URL) string {
		if u.RawQuery == "" {
			return "HomePage"
		}
		name, _ := url.QueryUnescape(strings.TrimPrefix(u.RawQuery, "id="))
		return name
	}).withPages(pages)
}

// Ikiwiki is a wiki of so many articles, kept in git, with the plugins and the CGI program of its own auto.setup.
func Ikiwiki(tb testing.TB, count int) *Site {
	tb.Helper()
	ikiwiki := testkit.Program(tb, "ikiwiki", "ikiwiki and libtimedate-perl")
	w := newWorkshop(tb)
	pages := wikiPages(tb, count, dialect{
		home:    "index",
		section: func(name string) string { return name },
		article: func(a article) string { return a.section + "/" + a.name },
		link:    func(name, text string) string { return doubleBrackets(text, "/"+name) },
	})
	w.repository("source", editsOf(pages, ".mdwn"))
	w.run("", ikiwiki, "--setup", w.write("wiki.setup", `use IkiWiki::Setup::Standard {
		wikiname => 'Library notes', srcdir => '$DIR/source', destdir => '$DIR/html', rcs => 'git', gitorigin_branch => '',
		url => 'http://`+Host+`', cgiurl => 'http://`+Host+`/ikiwiki.cgi', cgi_wrapper => '$DIR/ikiwiki.cgi', cgi_wrappermode => '0755',
		add_plugins => [qw{goodstuff websetup}], rss => 1, atom => 1}`))
	mux := http.NewServeMux()
	mux.Handle("/", http.FileServer(http.Dir(w.path("html"))))
	mux.Handle("/ikiwiki.cgi", w.script("/ikiwiki.cgi", w.path("ikiwiki.cgi")))
	return newSite("/", mux, func(u *url.URL) string {
		if u.RequestURI() == "/" {
			return "index"
		}
		return strings.Trim(u.RequestURI(), "/")
	}).withPages(pages)
}
