package corpus

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
)

// DokuWiki is a wiki of so many articles, which visitors may read.
func DokuWiki(tb testing.TB, count int) *Site { return dokuWiki(tb, count, "* @ALL 1\n") }

// OpenDokuWiki is one that anyone may edit.
func OpenDokuWiki(tb testing.TB, count int) *Site { return dokuWiki(tb, count, "* @ALL 8\n") }

func dokuWiki(tb testing.TB, count int, rights string) *Site {
	tb.Helper()
	root := testkit.Need(tb, "/usr/share/dokuwiki", "dokuwiki")
	w := newWorkshop(tb)
	for name := range strings.FieldsSeq("attic cache index locks log media media_attic media_meta meta pages tmp") {
		w.mkdir("data/" + name)
	}
	w.write("conf/local.php", `<?php $conf['title'] = 'Library notes'; $conf['savedir'] = '$DIR/data'; $conf['useacl'] = 1;
		$conf['updatecheck'] = 0; $conf['dnslookups'] = 0; $conf['indexdelay'] = 0; $conf['baseurl'] = 'http://`+Host+`';`)
	w.write("conf/users.auth.php", "")
	w.write("conf/acl.auth.php", rights)
	site := newSite("/doku.php?id=start", w.servePHP(root, "define('DOKU_CONF', '$DIR/conf/');"), func(u *url.URL) string {
		return after(u, "/doku.php?id=")
	})
	pages := wikiPages(tb, count, dialect{
		home:    "start",
		section: func(name string) string { return name + ":start" },
		article: func(a article) string { return a.section + ":" + a.name },
		link:    func(name, text string) string { return doubleBrackets(":"+name, text) },
	})
	// Its own saveWikiText would sleep a second between two edits of a page.
	script := `<?php define('DOKU_CONF', '$DIR/conf/'); define('DOKU_INC', '` + root + `/'); define('NOSESSION', 1);
		require DOKU_INC . 'inc/init.php';
		function edit($id, $time, $text) {
			$type = page_exists($id, '', false) ? 'E' : 'C';
			io_saveFile(wikiFN($id), $text); touch(wikiFN($id), $time); clearstatcache();
			saveOldRevision($id); addLogEntry($time, $id, $type, '', '', null, 200);
		}`
	for i, page := range pages {
		for edit, text := range page.revisions {
			heading := "====== " + page.name[strings.LastIndex(page.name, ":")+1:] + " ======\n"
			script += fmt.Sprintf("edit('%s', %d, '%s');\n", page.name, editTime(i*paragraphs+edit).Unix(), heading+text)
		}
	}
	w.run("", "php", w.write("fill.php", script))
	return site.withPages(pages)
}

// MediaWiki is a wiki of so many articles on SQLite, as its installer leaves it.
func MediaWiki(tb testing.TB, count int) *Site {
	tb.Helper()
	root := testkit.Need(tb, "/usr/share/mediawiki", "mediawiki")
	php := testkit.Program(tb, "php", "php-cli")
	w := newWorkshop(tb)
	w.env = append(w.env, "MW_CONFIG_FILE="+w.path("LocalSettings.php"))
	w.run("", php, root+"/maintenance/install.php", "--dbtype=sqlite", "--dbpath="+w.path("data"), "--confpath="+w.dir,
		"--server=http://"+Host, "--scriptpath=", "--skins=Vector", "--pass=only for this test", "Library notes", "Editor")
	w.run("\n$wgCacheDirectory = '"+w.path("cache")+"'; $wgJobRunRate = 0;\n", "tee", "-a", "LocalSettings.php")
	site := newSite("/index.php/Main_Page", w.servePHP(root, ""), func(u *url.URL) string {
		if title, ok := strings.CutPrefix(u.RequestURI(), "/index.php/"); ok {
			return title
		}
		title, _ := strings.CutPrefix(u.RawQuery, "title=")
		return title
	})
	pages := wikiPages(tb, count, dialect{
		home:    "Main_Page",
		section: func(name string) string { return "List_of_" + name },
		article: article.title,
		link:    doubleBrackets,
	})
	dump := `<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.10/" version="0.10">`
	for i, page := range pages {
		dump += "<page><title>" + page.name + "</title><ns>0</ns>"
		for edit, text := range page.revisions {
			when := editTime(i*paragraphs + edit)
			if page.name == "Main_Page" {
				when = time.Now().UTC().Add(time.Second) // after the installer's own
			}
			dump += fmt.Sprintf("<revision><timestamp>%s</timestamp><contributor><username>Editor</username></contributor><text>%s</text></revision>",
				when.Format(time.RFC3339), flushLists(text))
		}
		dump += "</page>"
	}
	w.run(dump+"</mediawiki>", php, root+"/maintenance/importDump.php")
	return site.withPages(pages)
}

// Gitit is a wiki of so many articles, kept in git.
func Gitit(tb testing.TB, count int) *Site {
	tb.Helper()
	gitit := testkit.Program(tb, "gitit", "gitit")
	w := newWorkshop(tb)
	pages := wikiPages(tb, count, dialect{
		home:    "Front Page",
		section: func(name string) string { return name + "/Contents" },
		article: func(a article) string { return a.section + "/" + a.title() },
		link:    func(name, text string) string { return "[" + text + "](/" + name + ")" },
	})
	w.repository("wikidata", editsOf(pages, ".page"))
	return newSite("/", w.serve(gitit, "--listen=127.0.0.1", "--port=$PORT"), func(u *url.URL) string {
		switch {
		case u.RawQuery != "":
			return ""
		case u.Path == "/":
			return "Front Page"
		}
		return u.Path[1:]
	}).withPages(pages)
}
