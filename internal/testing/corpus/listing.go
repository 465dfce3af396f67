package corpus

import (
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
)

// Listings is Apache's listing of folders that hold so many articles, a file for each paragraph.
func Listings(tb testing.TB, count int) *Site {
	tb.Helper()
	apache := testkit.Need(tb, "/usr/sbin/apache2", "apache2-bin")
	w := newWorkshop(tb)
	content := map[string]bool{"/": true}
	for i, a := range articles(tb, count) {
		for j, text := range a.paragraphs {
			file := path.Join("/", a.section, a.name, []string{"README", a.name, a.name + "-usage", "NOTES"}[j]+".txt")
			when := editTime(i*paragraphs + j)
			w.must(os.Chtimes(w.write("files"+file, text+"\n"), when, when))
			content[file] = true
			content[path.Dir(file)+"/"] = true
		}
		content["/"+a.section+"/"] = true
	}
	w.must(os.Chmod(filepath.Dir(w.dir), 0o755)) // started as root, Apache becomes another user
	var settings string
	for module := range strings.FieldsSeq("mpm_event authz_core mime dir autoindex") {
		settings += "LoadModule " + module + "_module /usr/lib/apache2/modules/mod_" + module + ".so\n"
	}
	settings += "ServerName " + Host + `
		ErrorLog $DIR/errors
		PidFile $DIR/pid
		DocumentRoot $DIR/files
		TypesConfig /dev/null
		AddType text/plain .txt
		Options Indexes
		IndexOptions FancyIndexing HTMLTable VersionSort NameWidth=*`
	site := newSite("/", w.serve(apache, "-X", "-f", w.write("apache.conf", settings), "-c", "Listen 127.0.0.1:$PORT"), targetOf)
	site.Content = content
	return site
}
