package trap

// newHostsRule stops a site whose barren pages lead to ever more hosts, as a wildcard in DNS allows.
type newHostsRule struct{ isNewHost func(host string) bool }

func (newHostsRule) Observe(page *Observation) {
	if page.IsSuspect && isFertile(page.Visit) {
		page.row.NewHosts = 0
	}
}

func (r newHostsRule) Judge(c Candidate) Match {
	const name, most = "sprouting-hosts", 30
	if c.IsSuspect && c.row.NewHosts >= most && r.isNewHost(c.URL.Host()) {
		return Match{Verdict: Stop, Rule: name, Pattern: name, Patterns: []string{name}}
	}
	return Match{}
}

// NoteNewHost counts a host whose first URL is a suspect.
func (g *Guard) NoteNewHost(host string) { g.sites.Edit(g.siteNames.Of(host)).NewHosts++ }
