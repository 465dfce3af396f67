package corpus

import (
	"crypto/md5"
	"crypto/sha3"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
)

// shortID is the least number of digits by which Fossil's links name an artifact.
const shortID = 10

// fossil is a workshop with one of Fossil's repositories.
type fossil struct {
	*workshop
	program, file string
}

func newFossil(tb testing.TB) fossil {
	tb.Helper()
	program := testkit.Program(tb, "fossil", "fossil")
	w := newWorkshop(tb)
	w.env = append(w.env, "USER=editor")
	return fossil{w, program, w.path("site.fossil")}
}

func (f fossil) open() {
	f.run("", f.program, "init", "--date-override", editTime(-1).Format(time.DateTime), f.file)
	f.run("", f.program, "open", "--force", f.file)
}

// put stores the artifact of one edit, with these cards between its date and its user, and returns its id.
func (f fossil) put(edit int, cards, text string) string {
	artifact := fmt.Sprintf("D %s\n%s\nU editor\nW %d\n%s\n", editTime(edit).Format("2006-01-02T15:04:05.000"), cards, len(text), text)
	artifact += fmt.Sprintf("Z %x\n", md5.Sum([]byte(artifact)))
	f.run("", f.program, "test-content-put", f.write("artifact", artifact))
	return fmt.Sprintf("%x", sha3.Sum256([]byte(artifact)))
}

// publish serves the repository. Visitors may read the forum too, and are shown links.
func (f fossil) publish() http.Handler {
	f.run("", f.program, "user", "capabilities", "nobody", "2hjorz", "-R", f.file)
	f.run("", f.program, "rebuild", f.file)
	return f.serve(f.program, "server", "--localhost", "--nojail", "--port", "$PORT", f.file)
}

func shortened(id string) string { return id[:min(len(id), shortID)] }

// Forum is Fossil's forum, with so many threads of a few posts.
func Forum(tb testing.TB, count int) *Site {
	tb.Helper()
	f := newFossil(tb)
	f.open()
	threadOf := map[string]string{}
	for i, a := range articles(tb, count) {
		var first, previous string
		for j, text := range a.paragraphs {
			cards := "H " + strings.ReplaceAll(a.title()+": "+a.headline(1), " ", `\s`)
			if j > 0 {
				cards = "G " + first + "\nI " + previous
			}
			previous = f.put(i*paragraphs+j, cards+"\nN text/plain", text)
			if j == 0 {
				first = previous
			}
			threadOf[shortened(previous)] = a.name
		}
	}
	site := newSite("/forum", f.publish(), func(u *url.URL) string {
		if u.RawQuery != "" {
			return ""
		}
		return threadOf[shortened(after(u, "/forumpost/"))]
	})
	for _, name := range threadOf {
		site.Content[name] = true
	}
	return site
}

// FossilWiki is Fossil's wiki, of so many articles.
func FossilWiki(tb testing.TB, count int) *Site {
	tb.Helper()
	f := newFossil(tb)
	f.open()
	pages := wikiPages(tb, count, dialect{
		home:    "Home",
		section: func(name string) string { return "List_of_" + name },
		article: article.title,
		link:    func(name, text string) string { return "[" + text + "](/wiki?name=" + name + ")" },
	})
	for i, page := range pages {
		parent := ""
		for edit, text := range page.revisions {
			parent = "\nP " + f.put(i*paragraphs+edit, "L "+page.name+"\nN text/x-markdown"+parent, text)
		}
	}
	return newSite("/wiki?name=Home", f.publish(), func(u *url.URL) string {
		return strings.TrimSuffix(after(u, "/wiki?name="), "&p")
	}).withPages(pages)
}

// Fossil is Fossil's pages on a repository of so many files.
func Fossil(tb testing.TB, files int) *Site {
	tb.Helper()
	f := newFossil(tb)
	content, _ := f.project(files)
	f.run(f.run("", "git", "-C", "git/notes", "fast-export", "--all"), f.program, "import", "--git", f.file)
	const newestFirst = "SELECT substr(uuid, 1, %d) FROM event JOIN blob ON rid = objid WHERE type = 'ci' ORDER BY mtime DESC"
	ids := strings.Fields(f.run("", f.program, "sql", "-R", f.file, ".mode list", fmt.Sprintf(newestFirst, shortID)))
	site := newSite("/timeline", f.publish(), func(u *url.URL) string {
		query := u.Query()
		version := shortened(query.Get("ci"))
		isPresent := version == "tip" || version == "trunk" || version == ids[0]
		switch {
		case u.Path == "/file" && isPresent:
			return query.Get("name")
		case u.RawQuery == "":
			return shortened(after(u, "/info/", "/ci/", "/vinfo/"))
		}
		return ""
	})
	site.Content = withCommits(content, ids)
	return site
}
