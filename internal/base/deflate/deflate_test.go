package deflate

import (
	"bytes"
	"compress/gzip"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
)

// pack holds both kinds of loop to the same bytes, and those to what the standard library reads back.
func pack(t rapid.TB, w *Writer, text []byte) []byte {
	var fastest, portable bytes.Buffer
	w.Reset(&fastest)
	testkit.Must(w.Write(text[:len(text)/3]))
	testkit.Must(w.Write(text[len(text)/3:]))
	testkit.Must(0, w.Close())
	w.Reset(&portable)
	testkit.Must(w.Write(text))
	w.close(portableLoops())
	if !bytes.Equal(fastest.Bytes(), portable.Bytes()) {
		t.Fatalf("the loops differ on %d bytes: %.100q", len(text), text)
	}
	got, err := io.ReadAll(testkit.Must(gzip.NewReader(&portable)))
	if err != nil || !bytes.Equal(got, text) {
		t.Fatalf("%d bytes came back as %d, %v: %.100q", len(text), len(got), err, text)
	}
	return fastest.Bytes()
}

// sample has matches of every length and distance. The more skewed its letters, the longer the rarest one's code.
func sample(random *rand.Rand, size int) (text []byte) {
	spread, rarity := float64(int(1)<<random.IntN(10)), 1<<random.IntN(12)
	for len(text) < size {
		text = append(text, byte(int(random.ExpFloat64()*spread)))
		if random.IntN(rarity) == 0 {
			distance := 1 + random.IntN(min(len(text), 1<<random.IntN(18)))
			for range random.IntN(1 << random.IntN(11)) {
				text = append(text, text[len(text)-distance])
			}
		}
	}
	return text[:size]
}

func TestWhatIsPackedComesBack(t *testing.T) {
	w := new(Writer)
	testkit.Property(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		pack(t, w, sample(random, random.IntN(1<<random.IntN(20))))
	})
	for _, size := range []int{0, 1, 4, 5, 258, 259, 263, blockSize - 1, blockSize, blockSize + 1, blockSize + 4, 2 * blockSize} {
		pack(t, w, make([]byte, size))
		pack(t, w, sample(rand.New(rand.NewPCG(uint64(size), 0)), size))
	}
}

func TestAStreamIsOneMemberHoweverItIsCut(t *testing.T) {
	stream := func(text []byte, piece int) []byte {
		var packed bytes.Buffer
		s := NewStream(&packed)
		for p := range slices.Chunk(text, piece) {
			if n := testkit.Must(s.Write(p)); n != len(p) {
				t.Fatalf("it took %d of %d bytes", n, len(p))
			}
		}
		testkit.Must(0, s.Close())
		return packed.Bytes()
	}
	for _, size := range []int{0, 1, stretch - 1, stretch, stretch + 1, 3*stretch + 1000} {
		text := sample(rand.New(rand.NewPCG(uint64(size), 0)), size)
		packed := stream(text, max(size, 1))
		if !bytes.Equal(packed, stream(text, 4099)) {
			t.Errorf("%d bytes: the cuts show", size)
		}
		member := testkit.Must(gzip.NewReader(bytes.NewReader(packed)))
		member.Multistream(false)
		if got, err := io.ReadAll(member); err != nil || !bytes.Equal(got, text) {
			t.Errorf("%d bytes came back as %d, %v", size, len(got), err)
		}
	}
}

func TestCodesStayShortAndComplete(t *testing.T) {
	counts := []uint32{1, 1} // Fibonacci's numbers make the tallest tree
	for len(counts) < 25 {
		counts = append(counts, counts[len(counts)-1]+counts[len(counts)-2])
	}
	for _, longest := range []uint8{7, longestCode} {
		codes := make([]code, len(counts))
		makeCodes(codes, counts, longest)
		space := 0
		for _, c := range codes {
			space += 1 << (longest - c.length) // nothing, if it is too long
		}
		if space != 1<<longest {
			t.Errorf("under a limit of %d bits: %v", longest, codes)
		}
	}
}

func TestGzipReadsRealPagesThatShrank(t *testing.T) {
	w := new(Writer)
	var plain, packed []byte
	for _, path := range testkit.Must(filepath.Glob(testkit.Shared(t, "pages") + "/[0-5]*.gz")) {
		page := testkit.Must(io.ReadAll(testkit.Must(gzip.NewReader(bytes.NewReader(testkit.Must(os.ReadFile(path)))))))
		plain = append(plain, page...)
		packed = append(packed, pack(t, w, page)...)
	}
	gunzip := exec.CommandContext(t.Context(), testkit.Program(t, "gzip", "gzip"), "--decompress")
	gunzip.Stdin = bytes.NewReader(packed)
	if got, err := gunzip.Output(); err != nil || !bytes.Equal(got, plain) || 3*len(packed) > len(plain) {
		t.Errorf("%d bytes were packed in %d, and came back as %d: %v", len(plain), len(packed), len(got), err)
	}
}

func FuzzWriter(f *testing.F) {
	f.Add(sample(rand.New(rand.NewPCG(1, 1)), 2000))
	f.Add([]byte("<li>a</li><li>b</li><li>c</li>"))
	w := new(Writer)
	f.Fuzz(func(t *testing.T, text []byte) { pack(t, w, text) })
}
