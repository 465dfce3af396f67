package urlindex

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"sort"

	"github.com/klauspost/compress/gzip"
)

// unpacker keeps its memory from block to block.
type unpacker struct {
	gzip  gzip.Reader
	lines bytes.Buffer
}

// unpack returns a block's lines, which are valid until the next call.
func (u *unpacker) unpack(b block, packed []byte) ([]byte, error) {
	if err := u.gzip.Reset(bytes.NewReader(packed)); err != nil {
		return nil, err
	}
	u.lines.Reset()
	if _, err := u.lines.ReadFrom(io.LimitReader(&u.gzip, largestBlock+1)); err != nil {
		return nil, err
	}
	if u.lines.Len() > largestBlock {
		return nil, errors.New("it unpacks to more than 64 MiB")
	}
	if first := keyOfLine(u.lines.Bytes()); Key(first) != b.first {
		return nil, fmt.Errorf("it starts with %.80q", first)
	}
	return u.lines.Bytes(), nil
}

func keyOfLine(line []byte) []byte {
	key, _, _ := bytes.Cut(line, []byte(" "))
	return key
}

// search returns the places in keys of those that a block holds.
func search(text []byte, b block, keys []Key) (found []int, err error) {
	var places []int
	if host, ok := slices.BinarySearch(keys, b.first.Host()); ok { // it sorts before its own lines
		places = append(places, host)
	}
	start, _ := slices.BinarySearch(keys, b.first)
	for i := start; i < len(keys) && (b.next == "" || keys[i] <= b.next); i++ {
		places = append(places, i)
	}
	lines := bytes.Split(bytes.TrimSuffix(text, []byte("\n")), []byte("\n"))
	for _, i := range places {
		isHeld, err := holds(lines, keys[i])
		if err != nil {
			return nil, err
		}
		if isHeld {
			found = append(found, i)
		}
	}
	return found, nil
}

// holds tests every line of a key, since redirects and errors are filed with the pages.
func holds(lines [][]byte, k Key) (bool, error) {
	start := sort.Search(len(lines), func(i int) bool { return string(keyOfLine(lines[i])) >= string(k) })
	for _, line := range lines[start:] {
		filed := Key(keyOfLine(line))
		if filed != k && filed.Host() != k {
			break
		}
		c, err := parseCapture(line, usualColumns)
		if err != nil {
			return false, err
		}
		if c.counts() && k.covers(filed) {
			return true, nil
		}
	}
	return false, nil
}
