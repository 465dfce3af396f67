package htmlscan

const (
	// maxMarks bounds an outline. Containers that end later are left out of it.
	maxMarks = 1 << 15
	// An end tag closes one of the last few open containers, or none.
	mostUnclosed = 8
)

// Container is a kind of element that pages are laid out with, and that authors close.
type Container uint32

// The zero value is any other element.
const (
	Address Container = iota + 1
	Article
	Aside
	Div
	Footer
	Header
	List
	Main
	Nav
	Section
	Table
)

func containerOf(name string) Container {
	switch name {
	case "address":
		return Address
	case "article":
		return Article
	case "aside":
		return Aside
	case "div":
		return Div
	case "footer":
		return Footer
	case "header":
		return Header
	case "ul":
		return List
	case "main":
		return Main
	case "nav":
		return Nav
	case "section":
		return Section
	case "table":
		return Table
	}
	return 0
}

// mark is where a container's start or end tag lies, in the input and in the text.
type mark struct {
	tag, text uint32
	kind      Container
}

// Mark notes the tag under the scanner for the outline, as [Scanner.Skim] does those that it
// passes. text is how much has been gathered before it.
func (s *Scanner) Mark(text int) {
	kind := containerOf(view(s.Name()))
	if kind != 0 && len(s.marks) < maxMarks {
		s.marks = append(s.marks, mark{tag: uint32(s.tag.start), text: uint32(text), kind: kind})
	}
}

// Box is a container and the part of the text that it holds.
type Box struct {
	Kind     Container
	From, To int // which are equal if it was never closed
	Inner    int // how many of the following boxes lie within it
	tag      int
}

// IsEmpty reports whether the box has too little text for a word, besides its own line break.
func (b Box) IsEmpty() bool { return b.To-b.From <= 1 }

// Outline appends the containers that have been marked, in the order of their start tags.
func (s *Scanner) Outline(boxes []Box) []Box {
	open := make([]int, 0, 64)
	for _, m := range s.marks {
		if s.in[m.tag+1] != '/' {
			open = append(open, len(boxes))
			boxes = append(boxes, Box{Kind: m.kind, From: int(m.text), To: int(m.text), tag: int(m.tag)})
			continue
		}
		for depth := len(open) - 1; depth >= max(len(open)-mostUnclosed, 0); depth-- {
			if b := &boxes[open[depth]]; b.Kind == m.kind {
				b.To = int(m.text)
				b.Inner = len(boxes) - 1 - open[depth]
				open = open[:depth]
				break
			}
		}
	}
	return boxes
}

// TagOf returns a box's start tag, up to its first ">".
func (s *Scanner) TagOf(b Box) []byte { return s.in[b.tag:find(s.in, b.tag, '>')] }

// Return puts the scanner back on a box's start tag.
func (s *Scanner) Return(b Box) {
	s.pos = b.tag
	s.Next()
}
