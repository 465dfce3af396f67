package trap

import (
	"github.com/sidecrawl/sidecrawl/internal/filter/pattern"
)

// urlRule stops a URL by its look alone.
type urlRule struct{}

func (urlRule) Observe(*Observation) (reopened []string) { return nil }

func (urlRule) Judge(c Candidate) Match {
	if rule := pattern.Fault(c.URL); rule != "" {
		return Match{Verdict: Stop, Rule: rule, Pattern: rule, Patterns: []string{rule}}
	}
	return Match{}
}
