package inflate

import (
	"bytes"
	"compress/gzip"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
)

const limit = 4 << 20

func pack(level int, parts ...[]byte) []byte {
	var packed bytes.Buffer
	w := testkit.Must(gzip.NewWriterLevel(&packed, level))
	w.Name = "page.html"
	for _, part := range parts {
		testkit.Must(w.Write(part))
		_ = w.Flush()
	}
	_ = w.Close()
	return packed.Bytes()
}

// unpack holds both loops to one answer, to writing within their slack, and to the
// standard library's bytes whenever they accept.
func unpack(t rapid.TB, f *Inflater, src []byte) (accepted bool) {
	portable, accepted := f.gzip(nil, src, limit, portableSymbols)
	const fence = "no byte of this may change"
	room := len(f.stream.out) + outSlack
	memory := append(make([]byte, room), fence...)
	fastest, ok := f.Gzip(memory[:0:room], src, limit)
	if ok != accepted || !bytes.Equal(fastest, portable) || string(memory[room:]) != fence {
		t.Fatalf("the loops differ on %.100x: %v and %v", src, accepted, ok)
	}
	if !accepted {
		return false
	}
	want, err := io.ReadAll(testkit.Must(gzip.NewReader(bytes.NewReader(src))))
	if err == nil && !bytes.Equal(portable, want) {
		t.Fatalf("%.100x gave %.100q, want %.100q", src, portable, want)
	}
	return true
}

// sample has matches of every length and distance, and letters so rare that their codes are long.
func sample(random *rand.Rand, size int) (text []byte) {
	for len(text) < size {
		text = append(text, byte(random.ExpFloat64()*12))
		if random.IntN(4) == 0 {
			distance := 1 + random.IntN(min(len(text), 1<<random.IntN(16)))
			for range random.IntN(1 << random.IntN(10)) {
				text = append(text, text[len(text)-distance])
			}
		}
	}
	return text
}

func TestUnpacksWhatIsSoundAndDeclinesTheRest(t *testing.T) {
	f := new(Inflater)
	testkit.Property(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		level := gzip.HuffmanOnly + random.IntN(12)
		packed := pack(level, sample(random, random.IntN(1<<random.IntN(18))), sample(random, random.IntN(50)))
		if !unpack(t, f, packed) {
			t.Fatalf("a sound file of level %d was declined", level)
		}
		if unpack(t, f, packed[:random.IntN(len(packed))]) || unpack(t, f, append(slices.Clone(packed), "more bytes"...)) {
			t.Fatal("a file that was cut or lengthened was accepted")
		}
		for range 10 {
			damaged := slices.Clone(packed)
			damaged[random.IntN(min(len(packed), 1<<random.IntN(16)))] ^= 1 << random.IntN(8)
			unpack(t, f, damaged)
		}
	})
}

func TestDeclinesWhatIsPastTheLimit(t *testing.T) {
	packed := pack(gzip.BestSpeed, make([]byte, 1000))
	for limit, want := range map[int]bool{999: false, 1000: true} {
		if _, ok := new(Inflater).Gzip(nil, packed, limit); ok != want {
			t.Errorf("under a limit of %d, accepted is %v", limit, ok)
		}
	}
}

func realPages(tb testing.TB) (files [][]byte) {
	for _, path := range testkit.Must(filepath.Glob(testkit.Shared(tb, "pages") + "/*.gz")) {
		files = append(files, testkit.Must(os.ReadFile(path)))
	}
	return files
}

func TestUnpacksRealPages(t *testing.T) {
	f := new(Inflater)
	for i, file := range realPages(t) {
		if !unpack(t, f, file) {
			t.Errorf("page %d was declined", i)
		}
	}
}

func FuzzGzip(f *testing.F) {
	for _, level := range []int{gzip.NoCompression, gzip.BestSpeed, gzip.BestCompression} {
		f.Add(pack(level, sample(rand.New(rand.NewPCG(1, 1)), 2000), []byte("a few words")))
	}
	inflater := new(Inflater)
	f.Fuzz(func(t *testing.T, src []byte) { unpack(t, inflater, src) })
}
