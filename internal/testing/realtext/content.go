package realtext

import (
	"hash/fnv"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"
)

// Content is what a page says: the set of its runs of three words, numbers included,
// without the menus, headers and footers that its markup declares. It is sorted.
type Content []uint64

// inLinks is set in a run of which most is the text of links.
const inLinks = 1

type word struct {
	text   string
	isLink bool
}

// ContentOf reads a page.
func ContentOf(page string) (c Content) {
	root, err := html.Parse(strings.NewReader(page))
	if err != nil {
		return nil
	}
	for n := range root.Descendants() {
		if isMain(n) {
			root = n
			break
		}
	}
	words := appendWords(nil, root, false)
	for ; len(words) >= 3; words = words[1:] {
		hash := fnv.New64a()
		hash.Write([]byte(words[0].text + " " + words[1].text + " " + words[2].text))
		run := hash.Sum64() &^ inLinks
		if words[1].isLink && (words[0].isLink || words[2].isLink) {
			run |= inLinks
		}
		c = append(c, run)
	}
	slices.Sort(c)
	return slices.Compact(c)
}

func isMain(n *html.Node) bool {
	hasMainID := slices.Contains([]string{"page-content", "yui-main"}, attribute(n, "id"))
	return isElement(n, "main") || attribute(n, "role") == "main" || hasMainID || attribute(n, "class") == "content mainContent"
}

func isTemplate(n *html.Node) bool {
	class, _, _ := strings.Cut(attribute(n, "class"), " ")
	classes := []string{"bar", "docnav", "footer", "header", "nav", "navfooter", "navheader", "navigation", "nosearch"}
	ids := []string{"banner", "footer", "nav-path", "titlearea"}
	return isElement(n, "footer", "head", "nav", "script", "style") || slices.Contains(classes, class) || slices.Contains(ids, attribute(n, "id"))
}

func isElement(n *html.Node, names ...string) bool {
	return n.Type == html.ElementNode && slices.Contains(names, n.Data)
}

func attribute(n *html.Node, key string) string {
	for _, a := range n.Attr {
		if a.Key == key {
			return a.Val
		}
	}
	return ""
}

// appendWords takes each Chinese or Japanese character for a word.
func appendWords(words []word, n *html.Node, isLink bool) []word {
	if n.Type == html.TextNode {
		var spaced strings.Builder
		for _, r := range strings.ToLower(n.Data) {
			switch {
			case unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana):
				spaced.WriteString(" " + string(r) + " ")
			case unicode.In(r, unicode.Letter, unicode.Mark, unicode.Digit):
				spaced.WriteRune(r)
			default:
				spaced.WriteByte(' ')
			}
		}
		for text := range strings.FieldsSeq(spaced.String()) {
			words = append(words, word{text, isLink})
		}
		return words
	}
	if isTemplate(n) {
		return words
	}
	for child := range n.ChildNodes() {
		words = appendWords(words, child, isLink || isElement(n, "a") && attribute(n, "href") != "")
	}
	return words
}

// DropTemplate takes out of a site's pages the menus that it does not declare: the runs that a
// tenth of them have, and at least twenty, and those in links that ten have. A run that is left is
// the same in a link as outside one.
func DropTemplate(pages []Content) {
	holders := map[uint64]int{}
	for _, page := range pages {
		for _, run := range page {
			holders[run]++
		}
	}
	for i := range pages {
		pages[i] = slices.DeleteFunc(pages[i], func(run uint64) bool {
			return holders[run] >= max(len(pages)/10, 20) || run&inLinks != 0 && holders[run] >= 10
		})
		for j := range pages[i] {
			pages[i][j] &^= inLinks
		}
		pages[i] = slices.Compact(pages[i])
	}
}

// Resemblance is the exact Jaccard similarity of two pages.
func (c Content) Resemblance(other Content) float64 {
	if len(c)+len(other) == 0 {
		return 1
	}
	var shared, at int
	for _, run := range c {
		for at < len(other) && other[at] < run {
			at++
		}
		if at < len(other) && other[at] == run {
			shared++
		}
	}
	return float64(shared) / float64(len(c)+len(other)-shared)
}

// Repeats reports for each page whether an earlier one resembles it by at least so much.
func Repeats(pages []Content, least float64) []bool {
	repeats := make([]bool, len(pages))
	holders := map[uint64][]int{}
	for i, page := range pages {
		// Such a page lacks only a small share of this one's runs, so it holds one of any more than that.
		rarest := make([][]int, len(page))
		for j, run := range page {
			rarest[j] = holders[run]
			holders[run] = append(holders[run], i)
		}
		slices.SortFunc(rarest, func(a, b []int) int { return len(a) - len(b) })
		candidates := slices.Concat(rarest[:min(len(page), 1+int((1-least)*float64(len(page))))]...)
		slices.Sort(candidates)
		repeats[i] = slices.ContainsFunc(slices.Compact(candidates), func(earlier int) bool {
			return page.Resemblance(pages[earlier]) >= least
		})
	}
	return repeats
}
