package failure

// Fetched is the outcome of a URL that was answered, whole and without an error.
const Fetched = "fetched"

// Tally counts the URLs that are settled by their outcome: [Fetched], [Truncated] or the cause that they failed of.
type Tally map[string]int64

// Move counts a URL's change of outcome. One that is not settled has the outcome "".
func (t *Tally) Move(from, to string) {
	if from != to {
		t.add(from, -1)
		t.add(to, +1)
	}
}

// Add counts another tally's URLs too.
func (t *Tally) Add(other Tally) {
	for outcome, urls := range other {
		t.add(outcome, urls)
	}
}

func (t *Tally) add(outcome string, urls int64) {
	if outcome == "" {
		return
	}
	if *t == nil {
		*t = Tally{}
	}
	(*t)[outcome] += urls
	if (*t)[outcome] == 0 {
		delete(*t, outcome)
	}
}
