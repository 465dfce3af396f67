//go:build !amd64 || purego

package htmlscan

func (s *Set) search(text string, wantsMember bool) int { return portableSearch(s, text, wantsMember) }

func (k *Skimmer) skim(in []byte, from, to int, out []byte, marks []mark) (stop, written, marked int) {
	return portableSkim(k, in, from, to, out, marks)
}
