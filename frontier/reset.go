package frontier

import "slices"

// ResetHop is the hop that [Frontier.Reset] gives every URL.
const ResetHop = 254

// Reset forgets how far each URL is from the seeds, and excludes those that wait for a first
// visit, so that a caller whose seeds have changed can find out again which are within reach.
// It takes one record on disk, however many URLs there are.
func (f *Frontier) Reset() {
	f.seen.reset()
	clear(f.counts.Queued[:])
	for name := range f.AllHosts() {
		h := f.hosts.edit(name)
		h.lanes = slices.DeleteFunc(h.lanes, func(l lane) bool { return State(l.order>>8) == Queued })
		h.waiting = 0
		for range f.Items(name) {
			h.waiting++
		}
	}
}

// reset appends the one kind of record that has no label.
func (s *seen) reset() {
	s.labels().Update(resetPacked)
	s.log.Append(make([]byte, seenRecord))
}

func resetPacked(packed uint32) uint32 { return unpack(packed).afterReset().pack() }

func (l Label) afterReset() Label {
	l.Hop = ResetHop
	if l.State == Queued {
		l.State = Excluded
		l.Attempts = 0
	}
	return l
}
