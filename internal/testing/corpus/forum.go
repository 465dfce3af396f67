package corpus

import (
	"crypto/md5"
	"crypto/sha3"
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
)

// Forum is Fossil's forum, with so many threads of a few posts. Visitors may read it and are shown links.
func Forum(tb testing.TB, count int) *Site {
	tb.Helper()
	const shortID = 10 // digits, of which a link has at least so many
	fossil := testkit.Program(tb, "fossil", "fossil")
	w := newWorkshop(tb)
	w.env = append(w.env, "USER=editor")
	repository := w.path("forum.fossil")
	w.run("", fossil, "init", repository)
	w.run("", fossil, "open", "--force", repository)
	w.run("", fossil, "user", "capabilities", "nobody", "2hjorz", "-R", repository)
	threadOf := map[string]string{}
	for i, a := range articles(tb, count) {
		var first, previous string
		for j, text := range a.paragraphs {
			cards := "H " + strings.ReplaceAll(a.title()+": "+a.headline(1), " ", `\s`)
			if j > 0 {
				cards = "G " + first + "\nI " + previous
			}
			when := editTime(i*paragraphs + j).Format("2006-01-02T15:04:05.000")
			post := fmt.Sprintf("D %s\n%s\nN text/plain\nU editor\nW %d\n%s\n", when, cards, len(text), text)
			post += fmt.Sprintf("Z %x\n", md5.Sum([]byte(post)))
			previous = fmt.Sprintf("%x", sha3.Sum256([]byte(post)))
			if j == 0 {
				first = previous
			}
			threadOf[previous[:shortID]] = a.name
			w.run("", fossil, "test-content-put", w.write("post", post))
		}
	}
	w.run("", fossil, "rebuild", repository)
	server := w.serve(fossil, "server", "--localhost", "--nojail", "--port", "$PORT", repository)
	site := newSite("/forum", server, func(u *url.URL) string {
		id, isThread := strings.CutPrefix(u.RequestURI(), "/forumpost/")
		if !isThread || u.RawQuery != "" {
			return ""
		}
		return threadOf[id[:min(len(id), shortID)]]
	})
	for _, name := range threadOf {
		site.Content[name] = true
	}
	return site
}
