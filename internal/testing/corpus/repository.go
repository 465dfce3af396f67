package corpus

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/cgi"
	"net/url"
	"os"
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

// script serves one CGI program under a path, and nothing else.
func (w *workshop) script(root, program string, env ...string) http.Handler {
	handler := &cgi.Handler{Path: program, Root: root, Env: append(env, w.env...), Stderr: io.Discard}
	return http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, root) {
			handler.ServeHTTP(out, r)
		} else {
			http.NotFound(out, r)
		}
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

// Gitweb browses a repository of so many files. The nofollow that it puts on every page is taken out.
func Gitweb(tb testing.TB, files int) *Site {
	tb.Helper()
	source, err := os.ReadFile(testkit.Need(tb, "/usr/share/gitweb/gitweb.cgi", "gitweb"))
	w := newWorkshop(tb)
	w.must(err)
	content, head := w.project(files)
	w.must(os.WriteFile(w.path("gitweb.cgi"), []byte(strings.ReplaceAll(string(source), "index, nofollow", "index, follow")), 0o777))
	settings := w.write("gitweb.conf", "$projectroot = '$DIR/git';\n")
	site := newSite("/gitweb.cgi", w.script("/gitweb.cgi", w.path("gitweb.cgi"), "GITWEB_CONFIG="+settings), func(u *url.URL) string {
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

// Klaus browses a repository of so many files. Its robots.txt, which forbids the commits, is left out.
func Klaus(tb testing.TB, files int) *Site {
	tb.Helper()
	klaus := testkit.Program(tb, "klaus", "klaus")
	w := newWorkshop(tb)
	content, head := w.project(files)
	mux := http.NewServeMux()
	mux.Handle("/", w.serve(klaus, "--site-name=Notes", "--host=127.0.0.1", "--port=$PORT", w.path("git/notes")))
	mux.Handle("/robots.txt", http.NotFoundHandler())
	site := newSite("/", mux, func(u *url.URL) string {
		for _, prefix := range []string{"/notes/commit/", "/notes/blob/master/", "/notes/blob/" + head + "/"} {
			if name, ok := strings.CutPrefix(u.RequestURI(), prefix); ok {
				return strings.TrimSuffix(name, "/")
			}
		}
		return ""
	})
	site.Content = content
	return site
}
