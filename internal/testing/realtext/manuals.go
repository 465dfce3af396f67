// Package realtext reads the HTML manuals that Debian installs, as real text for tests. It
// shares no code with the crawler, so that it can judge what the crawler makes of them.
package realtext

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
)

// Manual is the name of a Debian package.
type Manual string

func (m Manual) dir() string {
	if dir := m.unpackedDir(); dir != "" {
		return dir
	}
	if dir := m.versionDir(); dir != "" {
		return dir
	}
	switch m {
	case "asymptote-doc", "beets-doc", "buildbot-doc", "cdist-doc", "clang-14-doc", "clang-15-doc", "doxygen-doc", "gammu-doc",
		"ganeti-doc", "mailman3-doc", "postfix-doc", "pylint-doc", "python3-python-telegram-bot-doc", "python3.11-doc", "rdkit-doc",
		"renpy-doc", "sasview-doc", "singular-doc", "slurm-wlm-doc", "translate-toolkit-doc", "varnish-doc", "vim-doc", "yade-doc":
		return filepath.Join("/usr/share/doc", strings.TrimSuffix(string(m), "-doc"), "html")
	case "ant-doc":
		return "/usr/share/doc/ant/manual"
	case "apache2-doc":
		return "/usr/share/doc/apache2-doc/manual"
	case "calculix-ccx-doc":
		return "/usr/share/doc/calculix-ccx-doc/ccx"
	case "cargo-doc":
		return "/usr/share/doc/cargo/doc"
	case "cmake-doc":
		return "/usr/share/doc/cmake-data/html"
	case "db5.3-doc":
		return "/usr/share/doc/db5.3-doc"
	case "derby-doc":
		return "/usr/share/doc/derby-doc/javadoc"
	case "erlang-doc":
		return "/usr/share/doc/erlang-doc/lib"
	case "exim4-doc-html":
		return "/usr/share/doc/exim4-doc-html/spec_html"
	case "fontforge-doc":
		return "/usr/share/doc/fontforge"
	case "gimp-help-da", "gimp-help-en", "gimp-help-fi":
		return "/usr/share/gimp/2.0/help/" + strings.TrimPrefix(string(m), "gimp-help-")
	case "git-doc":
		return "/usr/share/doc/git-doc"
	case "gnucash-docs":
		return "/usr/share/doc/gnucash-docs/gnucash-guide-en"
	case "gnuplot-doc":
		return "/usr/share/doc/gnuplot/htmldocs"
	case "groonga-doc":
		return "/usr/share/doc/groonga-doc"
	case "installation-guide-amd64":
		return "/usr/share/doc/installation-guide-amd64"
	case "krb5-doc":
		return "/usr/share/doc/krb5-doc"
	case "lemonldap-ng-doc":
		return "/usr/share/doc/lemonldap-ng/pages/documentation/current"
	case "libboost1.81-doc":
		return "/usr/share/doc/libboost1.81-doc/doc/html"
	case "libbullet-doc":
		return "/usr/share/doc/libbullet-dev/html"
	case "libeigen3-doc":
		return "/usr/share/doc/libeigen3-dev/html"
	case "libglib2.0-doc":
		return "/usr/share/gtk-doc/html/gio"
	case "libgtk-3-doc":
		return "/usr/share/gtk-doc/html/gtk3"
	case "libgtk-4-doc":
		return "/usr/share/doc/libgtk-4-doc/gtk4"
	case "libsfml-doc":
		return "/usr/share/doc/libsfml-dev/html"
	case "lilypond-doc-html":
		return "/usr/share/doc/lilypond/html/Documentation"
	case "mplayer-doc":
		return "/usr/share/doc/mplayer/HTML"
	case "octave-doc":
		return "/usr/share/doc/octave/octave.html"
	case "python-brian-doc":
		return "/usr/share/doc/python-brian-doc/docs"
	case "python-silx-doc":
		return "/usr/share/doc/python3-silx/html"
	case "racket-doc":
		return "/usr/share/doc/racket"
	case "sqlite3-doc":
		return "/usr/share/doc/sqlite3"
	case "swi-prolog-doc":
		return "/usr/share/swi-prolog/doc/Manual"
	case "tomcat10-docs":
		return "/usr/share/tomcat10-docs/docs"
	case "topcat-doc":
		return "/usr/share/doc/topcat/sun253"
	case "wireshark-doc":
		return "/usr/share/doc/wireshark/wsug_html_chunked"
	case "zsh-doc":
		return "/usr/share/doc/zsh-common/html"
	}
	return filepath.Join("/usr/share/doc", string(m), "html")
}

// unpackedDir returns the package's folder in $SIDECRAWL_UNPACKED, if dpkg -x has made one there.
// Hundreds of manuals can be read that way without all that they depend on.
func (m Manual) unpackedDir() string {
	root := os.Getenv("SIDECRAWL_UNPACKED")
	dir := filepath.Join(root, string(m))
	if _, err := os.Stat(dir); root == "" || err != nil {
		return ""
	}
	return dir
}

func (m Manual) frontPage() string {
	switch m {
	case "maxima-doc":
		return "maxima_toc.html"
	case "slurm-wlm-doc":
		return "documentation.html"
	}
	return "index.html"
}

// Page is one file of a manual.
type Page struct {
	Path string // within the manual, with slashes
	HTML string
}

// Pages returns a manual's pages in the order of their paths. Of the symbolic links it
// takes only the front page.
func (m Manual) Pages(tb testing.TB) (pages []Page) {
	tb.Helper()
	files := os.DirFS(testkit.Need(tb, m.dir(), string(m)))
	err := fs.WalkDir(files, ".", func(path string, d fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		isFile := d.Type().IsRegular() || path == m.frontPage()
		if !isFile || !strings.HasSuffix(path, ".html") {
			return nil
		}
		content, err := fs.ReadFile(files, path)
		pages = append(pages, Page{Path: path, HTML: string(content)})
		return err
	})
	if err != nil {
		tb.Fatal(err)
	}
	return pages
}
