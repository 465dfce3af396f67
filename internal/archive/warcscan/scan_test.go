package warcscan

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/sidecrawl/sidecrawl/internal/testing/warctest"
)

func record(name string) string { return warctest.Record("resource", name, "the block of "+name) }

// outline names each record, and the offset of each damage.
func outline(t *testing.T, file io.Reader) string {
	t.Helper()
	var parts []string
	for r, err := range Records(file) {
		name := r.Field("warc-target-uri")
		if damage, ok := errors.AsType[*Damage](err); ok {
			name = fmt.Sprint("!", damage.Offset)
		} else if err != nil {
			name = err.Error()
		} else if r.Cut != (len(r.Block) == MaxBlock) || !bytes.HasPrefix(r.Block, []byte("the block of "+name)) {
			t.Errorf("%s has the block %.40q", name, r.Block)
		}
		parts = append(parts, name)
	}
	return strings.Join(parts, " ")
}

func TestRecords(t *testing.T) {
	a, b, c := record("a"), record("b"), record("c")
	length := func(n string) string { return strings.Replace(b, "Length: 14", "Length: "+n, 1) }
	zip := func(parts ...string) string { return string(warctest.Gzip(parts...)) }
	second, secondMember := fmt.Sprint("!", len(a)), fmt.Sprint("!", len(zip(a)))
	for _, test := range []struct{ name, file, want string }{
		{"plain", a + b + c, "a b c"},
		{"members", zip(a, b, c), "a b c"},
		{"one member", zip(a + b + c), "a b c"},
		{"members that split records", zip(a[:9], a[9:]+b[:70], "", b[70:]+c), "a b c"},
		{"bare line feeds", strings.ReplaceAll(a+b, "\r", ""), "a b"},
		{"short separators", a[:len(a)-2] + b[:len(b)-4], "a b"},
		{"a WARC inside a block", warctest.Record("resource", "a", "the block of a\r\n\r\n"+b) + c, "a c"},
		{"length too small", a + length("9") + c, "a " + second + " c"},
		{"length too large", a + length("90") + c, "a " + second + " c"},
		{"length past the end", zip(a, length("99999999999"), c), "a " + secondMember + " c"},
		{"no length", a + length("x") + c, "a " + second + " c"},
		{"header cut", a + b[:31] + c, "a " + second + " c"},
		{"stray bytes", a + "What is WARC/?" + c, "a " + second + " c"},
		{"stray bytes first", "xyz" + a, "!0 a"},
		{"stray bytes between members", zip(a) + "\x00\x1f\x8b\x08\x00\x00" + zip(c), "a " + secondMember + " c"},
		{"plain and cut", a + b[:len(b)-9], "a " + second},
		{"member cut", zip(a) + zip(b)[:40], "a " + secondMember},
		{"member cut, then more", zip(a) + zip(b)[:40] + zip(c), "a " + secondMember + " c"},
		{"one member without its end", strings.TrimSuffix(zip(a+b), zip(a + b)[len(zip(a+b))-3:]), "a b !0"},
		{"empty", "", ErrNotWARC.Error()},
		{"other text", "<html>WARC/</html>", ErrNotWARC.Error()},
		{"other gzip", zip("filedesc://a.arc 0.0.0.0"), ErrNotWARC.Error()},
	} {
		for _, file := range []io.Reader{strings.NewReader(test.file), iotest.OneByteReader(iotest.DataErrReader(strings.NewReader(test.file)))} {
			if got := outline(t, file); got != test.want {
				t.Errorf("%s: got %q, want %q", test.name, got, test.want)
			}
		}
	}
}

func TestALargeBlockIsCut(t *testing.T) {
	file := warctest.Record("resource", "a", "the block of a"+strings.Repeat(".", MaxBlock)) + record("b")
	if got := outline(t, strings.NewReader(file)); got != "a b" {
		t.Errorf("got %q", got)
	}
}

func TestAFailureToReadIsNotDamage(t *testing.T) {
	for _, file := range [][]byte{[]byte(record("a") + record("b")), warctest.Gzip(record("a"), record("b"))} {
		if got := outline(t, io.MultiReader(bytes.NewReader(file[:len(file)-30]), iotest.ErrReader(errors.New("unplugged")))); got != "a unplugged" {
			t.Errorf("got %q", got)
		}
	}
}

func TestAChangedByteCostsOnlyItsMember(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var members [][]byte
	for i := range 4 {
		block := fmt.Appendf(nil, "the block of %d %s", i, warctest.Gzip("<html>")) // a body in gzip looks like a member
		for range 60 {
			block = fmt.Append(block, random.IntN(1000), " ")
		}
		members = append(members, warctest.Gzip(warctest.Record("resource", fmt.Sprint(i), string(block))))
	}
	start := 0
	for i, member := range members {
		want := []string{"0", "1", "2", "3"}
		want[i] = fmt.Sprint("!", start)
		for at := range member {
			file := slices.Concat(members...)
			file[start+at] ^= byte(1 + random.IntN(255))
			// Some bytes, such as those of the date, are covered by no checksum, and a fault
			// in the very last can look like a cut after the last record.
			harmless := []string{strings.Join(want, " "), "0 1 2 3", "0 1 2 3 " + want[3]}
			if got := outline(t, bytes.NewReader(file)); !slices.Contains(harmless, got) {
				t.Errorf("member %d, byte %d of %d: got %q", i, at, len(member), got)
			}
		}
		start += len(member)
	}
}

func FuzzRecords(f *testing.F) {
	f.Add([]byte(record("a") + record("b")))
	f.Add(warctest.Gzip(record("a"), record("b")))
	f.Fuzz(func(t *testing.T, file []byte) {
		for r, err := range Records(bytes.NewReader(file)) {
			if err == nil && (r.Offset >= int64(len(file)) || !strings.HasPrefix(r.Header, version)) {
				t.Errorf("%q at %d", r.Header, r.Offset)
			}
		}
	})
}

func TestStrictStopsAtTheFirstDamage(t *testing.T) {
	a, large := warctest.Gzip(record("a")), strings.Repeat("x", MaxBlock+1)
	var reader Strict
	for name, c := range map[string]struct {
		rest       []byte
		blocks     int
		isCutShort bool
	}{
		"whole":           {rest: warctest.Gzip(warctest.Record("resource", "b", large)), blocks: 2},
		"cut":             {rest: a[:len(a)-1], blocks: 1, isCutShort: true},
		"stray bytes":     {rest: slices.Concat(make([]byte, 20), a), blocks: 1},
		"two in a member": {rest: warctest.Gzip(record("b") + record("c")), blocks: 1},
		"in two members":  {rest: warctest.Gzip(record("b")[:40], record("b")[40:]), blocks: 1},
	} {
		file := slices.Concat(a, c.rest)
		var end int64
		var blocks []int
		var fault error
		for r, err := range reader.Records(bytes.NewReader(file)) {
			fault = err
			if err == nil && r.Offset == end {
				end += r.Length
				blocks = append(blocks, len(r.Block))
			}
		}
		isWhole := end == int64(len(file)) && blocks[1] == len(large)
		if len(blocks) != c.blocks || (fault == nil) != isWhole || errors.Is(fault, io.ErrUnexpectedEOF) != c.isCutShort {
			t.Errorf("%s: blocks of %v bytes up to %d, then %v", name, blocks, end, fault)
		}
	}
}
