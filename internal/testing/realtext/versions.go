package realtext

import "strings"

// versionDir returns the folder of a manual that is read for its copies: most come in
// two versions, or in languages that are partly translated. For any other it returns nothing.
func (m Manual) versionDir() string {
	name := string(m)
	switch m {
	case "aptitude-doc-cs", "aptitude-doc-en", "aptitude-doc-fi", "aptitude-doc-nl":
		return "/usr/share/doc/aptitude/html/" + strings.TrimPrefix(name, "aptitude-doc-")
	case "fltk1.1-doc", "fltk1.3-doc":
		return "/usr/share/doc/" + name + "/HTML"
	case "fp-docs-3.2.2":
		return "/usr/share/doc/fp-docs/3.2.2/fcl"
	case "libbiojava5-java-doc", "libbiojava6-java-doc":
		return "/usr/share/doc/" + strings.TrimSuffix(name, "-doc") + "/apidocs/org/biojava/nbio/core"
	case "libcairomm-1.0-doc", "libcairomm-1.16-doc", "libglibmm-2.4-doc", "libglibmm-2.68-doc",
		"libgtkmm-2.4-doc", "libgtkmm-3.0-doc", "libpangomm-1.4-doc", "libpangomm-2.48-doc",
		"libsigc++-2.0-doc", "libsigc++-3.0-doc":
		return "/usr/share/doc/" + name + "/reference/html"
	case "libcommons-collections3-java-doc", "libcommons-collections4-java-doc",
		"libcommons-lang-java-doc", "libcommons-lang3-java-doc":
		return "/usr/share/doc/" + strings.TrimSuffix(name, "-doc") + "/api"
	case "libgtksourceview-3.0-doc":
		return "/usr/share/gtk-doc/html/gtksourceview-3.0"
	case "libgtksourceview-4-doc":
		return "/usr/share/gtk-doc/html/gtksourceview-4.0"
	case "libomp-14-doc", "libomp-15-doc":
		return "/usr/share/doc/" + strings.TrimSuffix(name, "-doc") + "-dev/html"
	case "libreoffice-help-en-us":
		return "/usr/share/libreoffice/help/en-US"
	case "libreoffice-help-hi":
		return "/usr/share/libreoffice/help/hi"
	case "libsoup2.4-doc":
		return "/usr/share/gtk-doc/html/libsoup-2.4"
	case "libsoup-3.0-doc":
		return "/usr/share/doc/libsoup-3.0"
	case "libwebkit2gtk-4.0-doc":
		return "/usr/share/doc/libwebkit2gtk-4.0-doc/html/webkitgtk-6.0"
	case "libwpewebkit-1.0-doc":
		return "/usr/share/gtk-doc/html/wpe-webkit-1.1"
	case "qtbase5-doc-html":
		return "/usr/share/qt5/doc"
	case "rt4-doc-html", "rt5-doc-html":
		return "/usr/share/doc/" + name
	}
	return ""
}
