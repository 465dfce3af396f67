package crawllog

import (
	"errors"

	"github.com/zeebo/xxh3"

	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

// sites knows what each origin reserves. Its latest files count, also for pages fetched before them.
type sites struct {
	agent    string
	unread   map[uint64][2]int64 // by the hash of an origin: the entries of its robots.txt and tdmrep.json
	reserves map[uint64]parser.SiteOptOuts
}

func (s *sites) add(o ledger.OriginFiles) {
	s.unread[xxh3.HashString(o.Origin)] = [2]int64{o.Robots, o.TDMRep}
}

func (s *sites) check(file *journal.File, u parser.URL) (parser.OptOuts, error) {
	origin := xxh3.HashString(u.Origin())
	if entries, ok := s.unread[origin]; ok {
		robots, robotsErr := bodyAt(file, entries[0])
		tdmrep, tdmrepErr := bodyAt(file, entries[1])
		if err := errors.Join(robotsErr, tdmrepErr); err != nil {
			return 0, err
		}
		delete(s.unread, origin)
		if site := parser.ParseSiteOptOuts(robots, tdmrep, s.agent); !site.IsEmpty() {
			s.reserves[origin] = site
		}
	}
	return s.reserves[origin].Check(u), nil
}

func bodyAt(file *journal.File, offset int64) ([]byte, error) {
	if offset == 0 {
		return nil, nil
	}
	e, err := file.At(offset)
	if v := e.AnyVisit(); v != nil {
		return v.Robots, err
	}
	return nil, err
}
