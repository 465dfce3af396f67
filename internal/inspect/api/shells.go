package api

import (
	"cmp"
	"slices"

	"github.com/sidecrawl/sidecrawl/internal/ledger"
)

// HostShells counts a host's pages that are empty until their scripts run.
type HostShells struct {
	Host          string
	Shells, Pages int64
}

// ShellsOf returns up to limit hosts that have any, those with the most first. It looks at every host.
func ShellsOf(l *ledger.View, limit int) (hosts []HostShells) {
	for name := range l.Hosts() {
		if h := l.Host(name); h.Shells > 0 {
			hosts = append(hosts, HostShells{name, h.Shells, h.Pages})
		}
	}
	slices.SortStableFunc(hosts, func(a, b HostShells) int { return cmp.Compare(b.Shells, a.Shells) })
	return hosts[:min(len(hosts), limit)]
}
