package release

import (
	"errors"
	"slices"
	"strings"

	"github.com/weppos/publicsuffix-go/publicsuffix"
)

// Naming is a graph's rules for host names. Each one tells fewer hosts apart than the
// one before it. It can be a command-line flag.
type Naming string

// The namings.
const (
	ExactNames Naming = "exact"     // a crawl's: every host, as it was linked
	KeepWWW    Naming = "keep-www"  // only valid names under a real top-level domain
	StripWWW   Naming = "strip-www" // likewise, and less one leading www.
)

func namings() []Naming { return []Naming{ExactNames, KeepWWW, StripWWW} }

func (n *Naming) String() string { return string(*n) }

// Type names the flag's kind of value in help.
func (*Naming) Type() string { return "rules" }

// Set accepts the name of a naming.
func (n *Naming) Set(name string) error {
	*n = Naming(strings.ToLower(name))
	if !slices.Contains(namings(), *n) {
		return errors.New("use exact, keep-www or strip-www")
	}
	return nil
}

// Coarser returns the naming that graphs under a and under b can both be brought to.
func Coarser(a, b Naming) Naming {
	return namings()[max(slices.Index(namings(), a), slices.Index(namings(), b))]
}

// Naming returns the rules that r was made under. A graph that is not Common Crawl's has exact names.
func (r *Release) Naming() Naming {
	switch {
	case r.StripsWWW():
		return StripWWW
	case strings.HasPrefix(r.ID, "cc-main-"):
		return KeepWWW
	}
	return ExactNames
}

// CanHold reports whether Common Crawl's rules admit a reversed name, which is in lower-case ASCII.
func CanHold(reversed string) bool {
	labels := strings.Split(reversed, ".")
	for _, label := range labels {
		if label == "" || len(label) > 63 || strings.Trim(label, "-_") != label || strings.Trim(label, "abcdefghijklmnopqrstuvwxyz0123456789-_") != "" {
			return false
		}
	}
	return len(reversed) <= 253 && len(labels) >= 2 && isTopLevel(labels[0])
}

// isTopLevel goes by the suffix list, which has .onion, though the root zone does not,
// and has .za only by its second-level domains.
func isTopLevel(label string) bool {
	return label == "za" || label != "onion" && publicsuffix.DefaultList.Find("x."+label, &publicsuffix.FindOptions{IgnorePrivate: true}) != nil
}
