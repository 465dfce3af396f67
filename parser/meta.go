package parser

import "strings"

// readMeta takes the directive or URL of a meta element.
func (e *Extractor) readMeta(content, name, property, equivalent string) {
	content = strings.TrimSpace(content)
	name = strings.TrimSpace(name)
	switch {
	case content == "":
	case strings.EqualFold(name, "robots"), name != "" && strings.EqualFold(name, e.Agent):
		e.obey(content)
	case strings.EqualFold(name, "tdm-reservation"):
		e.page.OptOuts = e.page.OptOuts.Add(tdmReservation(content))
	case strings.EqualFold(equivalent, "refresh"):
		e.readRefresh(content)
	case strings.EqualFold(equivalent, "x-robots-tag"):
		e.readRobotsTag(content)
	case isAbsolute(content), isURLProperty(name), isURLProperty(property):
		e.refer([]byte(content), Meta, false)
	}
}

func isAbsolute(ref string) bool {
	_, ok := cutWebScheme(ref)
	return ok || strings.HasPrefix(ref, "//")
}

// isURLProperty reports whether Common Crawl reads a meta element of this name or
// property as a URL.
func isURLProperty(name string) bool {
	switch name {
	case "og:url", "og:image", "og:image:secure_url", "og:video", "og:video:url", "og:video:secure_url",
		"twitter:url", "twitter:image", "twitter:image:src", "thumbnail", "application-url",
		"msapplication-starturl", "msapplication-TileImage", "vb_meta_bburl":
		return true
	}
	return false
}
