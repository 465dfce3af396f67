package pagetext

import (
	"bytes"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// prune removes the elements below n that are unwanted.
func prune(n *html.Node, isUnwanted func(*html.Node) bool) {
	for child := n.FirstChild; child != nil; {
		next := child.NextSibling
		if child.Type == html.ElementNode && isUnwanted(child) {
			n.RemoveChild(child)
		} else {
			prune(child, isUnwanted)
		}
		child = next
	}
}

// isUnseen spares the body, which some pages hide until a script has run.
func isUnseen(n *html.Node) bool {
	switch n.DataAtom {
	case atom.Html, atom.Body:
		return false
	case atom.Template, atom.Title, atom.Noembed, atom.Noframes, atom.Datalist:
		return true
	}
	style, _ := attribute(n, "style")
	until, isHidden := attribute(n, "hidden")
	return isHidden && until != "until-found" || strings.Contains(strings.ReplaceAll(style, " ", ""), "display:none")
}

// isFurniture reports whether a page itself says that an element is not its content.
// Readability would put these back in a page that has little else.
func isFurniture(n *html.Node) bool {
	role, _ := attribute(n, "role")
	switch role {
	case "navigation", "menu", "menubar", "contentinfo", "search":
		return true
	}
	isMasthead := n.DataAtom == atom.Header && n.Parent.DataAtom == atom.Body
	return n.DataAtom == atom.Nav || n.DataAtom == atom.Footer || isMasthead || isNamedFooter(n)
}

func isNamedFooter(n *html.Node) bool {
	id, _ := attribute(n, "id")
	class, _ := attribute(n, "class")
	return id == "footer" || class == "footer"
}

// endBlocks puts an empty block after each block. The renderer breaks a line only where
// one starts, and would join a heading to the bare text that follows it.
func endBlocks(n *html.Node) {
	for child := n.FirstChild; child != nil; child = child.NextSibling {
		endBlocks(child)
		if isBlock(child.DataAtom) {
			n.InsertBefore(&html.Node{Type: html.ElementNode, Data: "div"}, child.NextSibling)
		}
	}
}

func isBlock(name atom.Atom) bool {
	switch name {
	case atom.P, atom.Div, atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6, atom.Ul, atom.Ol, atom.Dl, atom.Table,
		atom.Pre, atom.Blockquote, atom.Figure, atom.Figcaption, atom.Header, atom.Footer, atom.Main, atom.Section,
		atom.Article, atom.Aside, atom.Nav, atom.Address, atom.Details, atom.Summary, atom.Form, atom.Fieldset,
		atom.Legend, atom.Center, atom.Option, atom.Button:
		return true
	}
	return false
}

// weight adds up the bytes of a tree, each as often as it lies deep.
func weight(n *html.Node, depth int) int {
	sum := len(n.Data) * depth
	for child := range n.ChildNodes() {
		sum += weight(child, depth+1)
	}
	return sum
}

func titleOf(root *html.Node) string {
	for n := range root.Descendants() {
		if n.DataAtom == atom.Title && n.Namespace == "" && n.FirstChild != nil {
			return n.FirstChild.Data
		}
	}
	return ""
}

func declaredLanguage(root *html.Node) (tag string) {
	for n := range root.ChildNodes() {
		if n.DataAtom == atom.Html {
			tag, _ = attribute(n, "lang")
		}
	}
	return tag
}

func attribute(n *html.Node, name string) (value string, found bool) {
	i := slices.IndexFunc(n.Attr, func(a html.Attribute) bool { return a.Key == name })
	if i < 0 {
		return "", false
	}
	return n.Attr[i].Val, true
}

// closeEmptyElements writes XHTML's <script/> as <script></script>. Read as HTML, it would
// swallow the rest of the page.
func closeEmptyElements(xhtml []byte) (out []byte) {
	tokens := html.NewTokenizer(bytes.NewReader(xhtml))
	for kind := tokens.Next(); kind != html.ErrorToken; kind = tokens.Next() {
		out = append(out, tokens.Raw()...)
		if kind != html.SelfClosingTagToken {
			continue
		}
		tokens.NextIsNotRawText()
		if name, _ := tokens.TagName(); string(name) != "br" { // </br> would be a second one
			out = append(out, "</"+string(name)+">"...)
		}
	}
	return out
}
