package parser

import (
	"net/http"
	"slices"
	"strings"
)

// OptOuts is the set of signals by which a site reserves a resource from text and data
// mining or from use by AI. The values are stored in crawl folders.
type OptOuts uint8

// The signals.
const (
	TDMRep        OptOuts = 1 << iota // tdm-reservation is 1
	NoAI                              // among the robots directives
	NoImageAI                         // likewise
	ContentSignal                     // ai-train or ai-input is no
	ContentUsage                      // train-ai, or a wider use that an earlier draft named, is n
	// TDMWaived is no opt-out: tdm-reservation is 0, which overrides the site's tdmrep.json.
	TDMWaived
)

// String returns the signals' names, with spaces between them.
func (o OptOuts) String() string {
	var names []string
	for i, name := range [...]string{"tdmrep", "noai", "noimageai", "content-signal", "content-usage"} {
		if o&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, " ")
}

// ReserveText reports whether any of the signals covers a page's text.
func (o OptOuts) ReserveText() bool { return o&^(NoImageAI|TDMWaived) != 0 }

// Add returns the signals of both. Where they differ on TDMRep, later decides.
func (o OptOuts) Add(later OptOuts) OptOuts {
	if later&(TDMRep|TDMWaived) != 0 {
		o &^= TDMRep | TDMWaived
	}
	return o | later
}

// headerOptOuts reads all but X-Robots-Tag, which is read with the other robots directives.
func headerOptOuts(header http.Header) (o OptOuts) {
	for _, value := range header["Tdm-Reservation"] {
		o = o.Add(tdmReservation(value))
	}
	if slices.ContainsFunc(header["Content-Signal"], signalReserves) {
		o |= ContentSignal
	}
	if slices.ContainsFunc(header["Content-Usage"], usageReserves) {
		o |= ContentUsage
	}
	return o
}

// directiveOptOut reads one robots directive, in lower case.
func directiveOptOut(word string) OptOuts {
	switch word {
	case "noai":
		return NoAI
	case "noimageai":
		return NoImageAI
	}
	return 0
}

func tdmReservation(value string) OptOuts {
	switch strings.Trim(value, "\" \t") {
	case "1":
		return TDMRep
	case "0":
		return TDMWaived
	}
	return 0
}

func signalReserves(preferences string) bool { return refuses(preferences, "ai-train", "ai-input") }

func usageReserves(preferences string) bool {
	return refuses(preferences, "train-ai", "train-genai", "genai", "ai", "bots", "tdm", "all")
}

// refuses reports whether a list such as "search=yes, ai-train=no" says no to any of the
// uses. It forgives case, spaces and "no" for "n": a refusal misspelt is still one.
func refuses(preferences string, uses ...string) bool {
	for preference := range strings.SplitSeq(strings.ToLower(preferences), ",") {
		use, answer, _ := strings.Cut(preference, "=")
		answer, _, _ = strings.Cut(answer, ";")
		answer = strings.TrimSpace(answer)
		if (answer == "n" || answer == "no") && slices.Contains(uses, strings.TrimSpace(use)) {
			return true
		}
	}
	return false
}
