package corpus

import (
	"bytes"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
)

// commit sets the text of some files.
type commit struct {
	subject string
	files   map[string]string
}

// repository makes a git repository with this history, and returns the commits' ids, newest first.
func (w *workshop) repository(name string, history []commit) []string {
	w.tb.Helper()
	git := testkit.Program(w.tb, "git", "git")
	var stream strings.Builder
	for i, c := range history {
		fmt.Fprintf(&stream, "commit refs/heads/master\ncommitter Editor <editor@%s> %d +0000\ndata %d\n%s\n", Host, editTime(i).Unix(), len(c.subject), c.subject)
		for _, file := range slices.Sorted(maps.Keys(c.files)) {
			fmt.Fprintf(&stream, "M 644 inline %s\ndata %d\n%s\n", file, len(c.files[file]), c.files[file])
		}
	}
	w.run("", git, "init", "--quiet", "--initial-branch=master", name)
	w.run(stream.String(), git, "-C", name, "fast-import", "--quiet")
	w.run("", git, "-C", name, "reset", "--quiet", "--hard")
	return strings.Fields(w.run("", git, "-C", name, "rev-list", "master"))
}

// project makes the repository git/notes of so many files, each written in a few commits.
// Its content is every commit, by its id, and every present file, by its path.
func (w *workshop) project(files int) (content map[string]bool, head string) {
	w.tb.Helper()
	content = map[string]bool{}
	var history []commit
	all := articles(w.tb, files)
	for edit := 2; edit <= paragraphs; edit++ {
		for i, a := range all {
			path := a.section + "/" + a.name + ".txt"
			if i%3 == 0 {
				path = a.section + "/extra/" + a.name + ".txt"
			}
			content[path] = true
			text := strings.ReplaceAll(strings.Join(a.paragraphs[:edit], "\n\n"), ". ", ".\n") + "\n"
			subject := a.name + ": " + a.headline(edit-1)
			if i%8 == 7 { // as in any real history, some subjects come again and again
				subject = "Update the notes"
			}
			history = append(history, commit{subject, map[string]string{path: text}})
		}
	}
	ids := w.repository("git/notes", history)
	for _, id := range ids {
		content[id] = true
	}
	return content, ids[0]
}

// openToRobots takes away what a repository browser keeps all robots out with: its robots.txt, or a nofollow on every page.
func openToRobots(program http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/robots.txt" {
			http.NotFound(w, r)
			return
		}
		a := ask(program, r.URL.RequestURI())
		a.Body = bytes.Replace(a.Body, []byte("index, nofollow"), []byte("index,   follow"), 1)
		a.replay(w)
	})
}

// Cgit browses a repository of so many files. It has no robots.txt, and lets its links be followed.
func Cgit(tb testing.TB, files int) *Site {
	tb.Helper()
	program := testkit.Need(tb, "/usr/lib/cgit/cgit.cgi", "cgit")
	w := newWorkshop(tb)
	content, head := w.project(files)
	settings := w.write("cgitrc", "robots=index, follow\nvirtual-root=/cgit/\nrepo.url=notes\nrepo.path=$DIR/git/notes/.git\n")
	site := newSite("/cgit/", w.script("/cgit", program, "CGIT_CONFIG="+settings), func(u *url.URL) string {
		id, isCommit := strings.CutPrefix(u.RequestURI(), "/cgit/notes/commit/?id=")
		if isCommit {
			return id
		}
		path, _ := strings.CutPrefix(strings.TrimSuffix(u.RequestURI(), "?id="+head), "/cgit/notes/tree/")
		return path
	})
	site.Content = content
	return site
}

// Gitweb browses a repository of so many files.
func Gitweb(tb testing.TB, files int) *Site {
	tb.Helper()
	program := testkit.Need(tb, "/usr/share/gitweb/gitweb.cgi", "gitweb")
	w := newWorkshop(tb)
	content, head := w.project(files)
	settings := w.write("gitweb.conf", "$projectroot = '$DIR/git';\n")
	site := newSite("/gitweb.cgi", openToRobots(w.script("/gitweb.cgi", program, "GITWEB_CONFIG="+settings)), func(u *url.URL) string {
		query, _ := url.ParseQuery(strings.ReplaceAll(u.RawQuery, ";", "&"))
		switch action, base := query.Get("a"), query.Get("hb"); {
		case action == "commit", action == "commitdiff" && !query.Has("ds") && !query.Has("hp"):
			return query.Get("h")
		case action == "blob" && (base == "HEAD" || base == "refs/heads/master" || base == head):
			return query.Get("f")
		}
		return ""
	})
	site.Content = content
	return site
}

// Klaus browses a repository of so many files.
func Klaus(tb testing.TB, files int) *Site {
	tb.Helper()
	klaus := testkit.Program(tb, "klaus", "klaus")
	w := newWorkshop(tb)
	content, head := w.project(files)
	server := w.serve(klaus, "--site-name=Notes", "--host=127.0.0.1", "--port=$PORT", w.path("git/notes"))
	site := newSite("/", openToRobots(server), func(u *url.URL) string {
		return strings.TrimSuffix(after(u, "/notes/commit/", "/notes/blob/master/", "/notes/blob/"+head+"/"), "/")
	})
	site.Content = content
	return site
}

// Mercurial is hg serve, on a repository of so many files.
func Mercurial(tb testing.TB, files int) *Site {
	tb.Helper()
	hg := testkit.Program(tb, "hg", "mercurial")
	w := newWorkshop(tb)
	content, _ := w.project(files)
	w.run("", hg, "--config=extensions.convert=", "convert", "--quiet", "git/notes", "notes")
	ids := strings.Fields(w.run("", hg, "--repository=notes", "log", "--template={node|short} "))
	server := w.serve(hg, "--repository=notes", "serve", "--name=notes", "--address=127.0.0.1", "--port=$PORT")
	site := newSite("/", openToRobots(server), func(u *url.URL) string {
		return after(u, "/rev/", "/file/tip/", "/file/default/", "/file/master/", "/file/"+ids[0]+"/")
	})
	site.Content = withCommits(content, ids)
	return site
}

// withCommits returns a project's content with other names for its commits.
func withCommits(content map[string]bool, commits []string) map[string]bool {
	maps.DeleteFunc(content, func(name string, _ bool) bool { return !strings.Contains(name, "/") })
	for _, name := range commits {
		content[name] = true
	}
	return content
}

// after returns what follows the first of these prefixes that a URL's path and query have.
func after(u *url.URL, prefixes ...string) string {
	for _, prefix := range prefixes {
		if rest, ok := strings.CutPrefix(u.RequestURI(), prefix); ok {
			return rest
		}
	}
	return ""
}
