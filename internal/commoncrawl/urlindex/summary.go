package urlindex

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"sort"
	"strconv"
	"strings"
)

const (
	pageSize    = 256 // lines of a summary that are read together
	keptPages   = 64
	longestLine = 1 << 20
	// largestBlock bounds a block, whether packed or not. Common Crawl's have 200 kB, and 1.5 MB unpacked.
	largestBlock = 64 << 20
)

// block is a line of a summary.
type block struct {
	number         int // from 0, across shards
	first          Key
	next           Key // the first key of the following block, or "" if there is none
	shard          string
	offset, length int64
}

// summary reads a cluster.idx, of which it holds every 256th key: a real one has a million
// lines. It is for one goroutine. After an error its answers are void.
type summary struct {
	file   *os.File
	firsts []Key   // of each page
	starts []int64 // of each page, and then the end of the last
	pages  map[int][]block
	err    error
}

func openSummary(path string) (*summary, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	s := &summary{file: file, pages: map[int][]block{}}
	if err := s.readFirsts(); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return s, nil
}

func (s *summary) readFirsts() error {
	var offset int64
	var previous Key
	lines := bufio.NewReaderSize(s.file, longestLine)
	for number := 0; ; number++ {
		line, err := lines.ReadSlice('\n')
		if errors.Is(err, io.EOF) && len(line) == 0 && number > 0 {
			s.starts = append(s.starts, offset)
			return nil
		}
		b, ok := parseBlock(string(line))
		switch {
		case err != nil && !errors.Is(err, io.EOF):
			return fmt.Errorf("line %d: %w", number+1, err)
		case !ok:
			return fmt.Errorf("line %d: %.80q is not a key, a shard, an offset and a length, with tabs between", number+1, line)
		case b.first < previous:
			return fmt.Errorf("line %d is out of order", number+1)
		}
		if number%pageSize == 0 {
			s.firsts = append(s.firsts, b.first)
			s.starts = append(s.starts, offset)
		}
		previous = b.first
		offset += int64(len(line))
	}
}

func parseBlock(line string) (b block, ok bool) {
	var fields [4]string
	for i := range fields {
		fields[i], line, _ = strings.Cut(line, "\t")
	}
	first, _, _ := strings.Cut(fields[0], " ")
	b.first = Key(first)
	b.shard = fields[1]
	offset, offsetErr := strconv.ParseUint(fields[2], 10, 62)
	length, lengthErr := strconv.ParseUint(strings.TrimSpace(fields[3]), 10, 62)
	b.offset = int64(offset)
	b.length = int64(length)
	liesBeside := b.shard != "" && !strings.ContainsAny(b.shard, `/\`)
	return b, first != "" && liesBeside && offsetErr == nil && lengthErr == nil && length > 0 && length <= largestBlock
}

func (s *summary) page(number int) []block {
	if blocks, ok := s.pages[number]; ok {
		return blocks
	}
	text := make([]byte, s.starts[number+1]-s.starts[number])
	_, err := s.file.ReadAt(text, s.starts[number])
	s.err = cmp.Or(s.err, err)
	blocks := make([]block, 0, pageSize)
	for line := range strings.Lines(string(text)) {
		b, _ := parseBlock(line) // checked when the file was opened
		b.number = number*pageSize + len(blocks)
		if len(blocks) > 0 {
			blocks[len(blocks)-1].next = b.first
		}
		blocks = append(blocks, b)
	}
	if number+1 < len(s.firsts) {
		blocks[len(blocks)-1].next = s.firsts[number+1]
	}
	if len(s.pages) == keptPages {
		clear(s.pages)
	}
	s.pages[number] = blocks
	return blocks
}

func (s *summary) block(number int) block { return s.page(number / pageSize)[number%pageSize] }

// last returns the number of the last block whose first key passes a test that a run of
// them from the start passes, or -1.
func (s *summary) last(passes func(first Key) bool) int {
	page := sort.Search(len(s.firsts), func(i int) bool { return !passes(s.firsts[i]) }) - 1
	if page < 0 {
		return -1
	}
	blocks := s.page(page)
	return page*pageSize + sort.Search(len(blocks), func(i int) bool { return !passes(blocks[i].first) }) - 1
}

// span returns the first and the last block that may hold a key. Its lines can start in
// the block before the first that begins with it, and go on through many.
func (s *summary) span(k Key) (first, last int) {
	isHost := k.isHost()
	first = s.last(func(other Key) bool { return other < k })
	last = s.last(func(other Key) bool { return other <= k || isHost && other.Host() == k })
	return max(first, 0), last
}
