package archive_test

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sidecrawl/sidecrawl/internal/archive"
	"github.com/sidecrawl/sidecrawl/internal/crawl"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
)

func copyOf(t *testing.T, dir folder.Dir) folder.Dir {
	t.Helper()
	to := t.TempDir()
	must(0, os.CopyFS(to, os.DirFS(string(dir))))
	return folder.Dir(to)
}

func edit(path string, change func([]byte) []byte) {
	must(0, os.WriteFile(path, change(must(os.ReadFile(path))), 0o666))
}

func recordsOf(path string) (all []archive.Record) {
	for r, err := range archive.Records(filepath.Dir(path), filepath.Base(path), 0) {
		all = append(all, must(r, err))
	}
	return all
}

// rewrite changes the text of the first record that holds old, and compresses it again.
func rewrite(path, old, replacement string) {
	records := recordsOf(path)
	edit(path, func(b []byte) []byte {
		for _, r := range records {
			text := must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(b[r.Offset:][:r.Length])))))
			if bytes.Contains(text, []byte(old)) {
				var member bytes.Buffer
				w := gzip.NewWriter(&member)
				must(w.Write(bytes.Replace(text, []byte(old), []byte(replacement), 1)))
				must(0, w.Close())
				return slices.Concat(b[:r.Offset], member.Bytes(), b[r.Offset+r.Length:])
			}
		}
		panic("no record holds " + old)
	})
}

func TestVerifyNamesEachFault(t *testing.T) {
	whole := crawlAnswers(t)
	records := recordsOf(warcPaths(whole)[1])
	lastMetadata, lastRequest := records[len(records)-1], records[len(records)-3]
	inFile := func(change func([]byte) []byte) func(folder.Dir) {
		return func(dir folder.Dir) { edit(warcPaths(dir)[1], change) }
	}
	inIndex := func(change func(lines []string) []string) func(folder.Dir) {
		return func(dir folder.Dir) {
			edit(dir.Index(), func(b []byte) []byte {
				return []byte(strings.Join(change(slices.Collect(strings.Lines(string(b)))), ""))
			})
		}
	}
	replacing := func(old, replacement string) func(folder.Dir) {
		return inIndex(func(l []string) []string { return []string{strings.Replace(strings.Join(l, ""), old, replacement, 1)} })
	}

	for name, c := range map[string]struct {
		damage      func(folder.Dir)
		want        string
		faults      int64 // 0 for any number
		isRepaired  bool
		isStateless bool
	}{
		"a flipped bit":        {damage: inFile(func(b []byte) []byte { b[records[2].Offset+records[2].Length/2] ^= 1; return b }), want: "the rest of the file was not checked", faults: 1},
		"a wrong checksum":     {damage: inFile(func(b []byte) []byte { b[records[2].Offset-6] ^= 1; return b }), want: "checksum", faults: 1},
		"cut inside a record":  {damage: inFile(func(b []byte) []byte { return b[:len(b)-30] }), want: "unexpected EOF", faults: 1},
		"cut in a trailer":     {damage: inFile(func(b []byte) []byte { return b[:len(b)-3] }), want: "unexpected EOF", faults: 1},
		"cut 3 bytes in":       {damage: inFile(func(b []byte) []byte { return b[:lastMetadata.Offset+3] }), want: "unexpected EOF", faults: 1},
		"cut between visits":   {damage: inFile(func(b []byte) []byte { return b[:lastRequest.Offset] }), want: "but was sealed with", faults: 1},
		"cut inside a visit":   {damage: inFile(func(b []byte) []byte { return b[:lastMetadata.Offset] }), want: "in the middle of a visit", faults: 1, isStateless: true},
		"emptied":              {damage: inFile(func([]byte) []byte { return nil }), want: "has 0 bytes", faults: 1},
		"bytes after the end":  {damage: inFile(func(b []byte) []byte { return append(b, "rubbish, and some more"...) }), want: "at offset", faults: 1},
		"bytes between":        {damage: inFile(func(b []byte) []byte { return slices.Insert(b, int(records[1].Offset), 0, 0, 0) }), want: "at offset", faults: 1},
		"a missing file":       {damage: func(dir folder.Dir) { must(0, os.Remove(warcPaths(dir)[1])) }, want: "is missing", faults: 1},
		"missing, by index":    {damage: func(dir folder.Dir) { must(0, os.Remove(warcPaths(dir)[1])) }, want: "is missing", faults: 1, isStateless: true},
		"a changed body":       {damage: func(dir folder.Dir) { rewrite(warcPaths(dir)[0], "cdef", "cdeX") }, want: "digest"},
		"a wrong digest":       {damage: func(dir folder.Dir) { rewrite(warcPaths(dir)[0], "sha1:D6FM", "sha1:AAAA") }, want: "the payload digest is wrong"},
		"a lost original":      {damage: func(dir folder.Dir) { rewrite(warcPaths(dir)[0], "Refers-To: <urn:uuid:", "Refers-To: <urn:uuid:0") }, want: "a revisit of " + site + "/chunks-3-3"},
		"a damaged journal":    {damage: func(dir folder.Dir) { edit(dir.Journal(), func(b []byte) []byte { b[20] ^= 1; return b }) }, want: "not a whole entry", faults: 1, isRepaired: true},
		"no index":             {damage: func(dir folder.Dir) { must(0, os.Remove(dir.Index())) }, want: "verify --repair writes it", faults: 1, isRepaired: true},
		"no index, no state":   {damage: func(dir folder.Dir) { must(0, os.Remove(dir.Index())) }, want: "is missing", faults: 1, isRepaired: true, isStateless: true},
		"a lost line":          {damage: inIndex(func(l []string) []string { return l[1:] }), want: "the index lacks", faults: 1, isRepaired: true},
		"a line twice":         {damage: inIndex(func(l []string) []string { return slices.Insert(l, 0, l[0]) }), want: "the index lists", faults: 1, isRepaired: true},
		"lines out of order":   {damage: inIndex(func(l []string) []string { l[0], l[1] = l[1], l[0]; return l }), want: "out of order", faults: 1, isRepaired: true},
		"a malformed line":     {damage: inIndex(func(l []string) []string { return append(l, "zzz\n") }), want: "index.cdxj:", faults: 1, isRepaired: true},
		"a wrong offset":       {damage: replacing(`"offset":"`, `"offset":"9`), want: "no such record", faults: 2, isRepaired: true},
		"a wrong status":       {damage: replacing(`"410"`, `"200"`), want: "no such record", faults: 2, isRepaired: true},
		"an unmarked revisit":  {damage: replacing("warc/revisit", "text/plain"), want: "no such record", faults: 2, isRepaired: true},
		"left open":            {damage: leaveOpen(func(b []byte) []byte { return append(b, b[:100]...) }), want: "is not sealed", isRepaired: true},
		"left open, no state":  {damage: leaveOpen(func(b []byte) []byte { return b[:len(b)-50] }), want: "is not sealed", isRepaired: true, isStateless: true},
		"left open with zeros": {damage: leaveOpen(func(b []byte) []byte { return append(b, make([]byte, 5000)...) }), want: "is not sealed", isRepaired: true, isStateless: true},
	} {
		t.Run(name, func(t *testing.T) {
			dir := copyOf(t, whole)
			c.damage(dir)
			if c.isStateless {
				must(0, os.RemoveAll(dir.State()))
			}
			result := must(crawl.Verify(dir))
			if problems := strings.Join(result.Problems, "\n"); !strings.Contains(problems, c.want) || c.faults > 0 && result.Faults != c.faults {
				t.Errorf("%d faults, want %d and %q:\n%s", result.Faults, c.faults, c.want, problems)
			}
			err := crawl.Repair(dir, io.Discard)
			// Without a journal, nothing remembers a lost file once the index is made anew.
			if after := must(crawl.Verify(dir)); c.isRepaired != (err == nil && after.Faults == 0) && name != "missing, by index" {
				t.Errorf("after repair (%v): %q", err, after.Problems)
			}
		})
	}
}

func leaveOpen(change func([]byte) []byte) func(folder.Dir) {
	return func(dir folder.Dir) {
		paths := warcPaths(dir)
		last := paths[len(paths)-1]
		edit(last, change)
		must(0, os.Rename(last, last+archive.OpenSuffix))
	}
}

func TestRepairKeepsRecordsThatFollowDamage(t *testing.T) {
	dir := crawlAnswers(t)
	must(0, os.RemoveAll(dir.State()))
	path := warcPaths(dir)[0]
	damaged := must(os.ReadFile(path))
	damaged[recordsOf(path)[4].Offset] = 'x'
	must(0, os.Remove(path))
	must(0, os.WriteFile(path+archive.OpenSuffix, damaged, 0o666))
	if err := crawl.Repair(dir, io.Discard); err == nil || !strings.Contains(err.Error(), "left open") {
		t.Errorf("got %v", err)
	}
	if !bytes.Equal(must(os.ReadFile(path+archive.OpenSuffix)), damaged) {
		t.Error("the file was changed")
	}
}
