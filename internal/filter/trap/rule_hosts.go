package trap

const (
	hostsRule = "sprouting-hosts"
	mostHosts = 14
)

// newHostsRule stops a site whose barren pages lead to ever more hosts, as a wildcard in DNS allows.
type newHostsRule struct{ crawl Crawl }

func (newHostsRule) Observe(page *Observation) (reopened []string) {
	hasNews := page.Visit.Text != 0 && !page.Visit.IsBarren
	if !page.IsOnBarren || !hasNews {
		return nil
	}
	if page.row.NewHosts >= mostHosts {
		reopened = []string{hostsRule}
	}
	page.row.NewHosts = 0
	return reopened
}

func (r newHostsRule) Judge(c Candidate) Match {
	if c.IsOnBarren && c.row.NewHosts >= mostHosts && r.crawl.IsNewHost(c.URL.Host()) {
		return Match{Verdict: Stop, Rule: hostsRule, Pattern: hostsRule, Patterns: []string{hostsRule}}
	}
	return Match{}
}

// NoteNewHost counts a host whose first URL was found on a barren page.
func (g *Guard) NoteNewHost(host string) { g.sites.Edit(g.siteNames.Of(host)).NewHosts++ }
