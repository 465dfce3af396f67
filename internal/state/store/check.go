package store

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"os"

	"github.com/zeebo/xxh3"
	"go.etcd.io/bbolt"
)

// ErrDamaged reports a file that does not hold what was written to it.
var ErrDamaged = errors.New("the file is damaged")

// bbolt has no checksum but that of its two first pages, and follows a damaged page into a
// fault, a loop or a wrong answer. So each commit stores the sum of the hashes of all rows,
// and a file is walked, trusting nothing, before bbolt is let in. One that an earlier release
// wrote has no sum, and gets that of its rows as they stand.
const (
	sumBucket = "#sum" // the first by name, so that no bucket is lost with it from the end of the list
	sumKey    = "rows"
)

func rowHash(bucket uint64, key, value []byte) uint64 {
	return xxh3.HashSeed(value, xxh3.HashSeed(key, bucket))
}

func putSum(tx *bbolt.Tx, sum uint64) error {
	bucket, err := tx.CreateBucketIfNotExists([]byte(sumBucket))
	if err != nil {
		return err
	}
	return bucket.Put([]byte(sumKey), []byte(Key(sum)))
}

// The layout of bbolt's format 2, in the machine's byte order.
const (
	pageHeader   = 16 // id 8, kind 2, count 2, further pages 4
	elementSize  = 16 // in a branch: offset 4, key length 4, child 8; in a leaf: flags, offset, key length, value length
	bucketHeader = 16 // root 8, sequence 8; a small bucket has no root, and its one page follows

	metaRoot     = pageHeader + 16
	metaFreelist = pageHeader + 32

	branchKind   = 0x01
	leafKind     = 0x02
	freelistKind = 0x10
	bucketFlag   = 0x01
	longFreelist = 0xffff // as a count: the real one comes first

	maxDepth = 64
)

// checker walks a file. Every page must be met exactly once.
type checker struct {
	file     *os.File
	pageSize int64
	isMet    []bool
	buffers  [maxDepth][]byte

	sum    uint64
	stored []byte // the sum that the file claims
}

// rowFunc takes the rows of one bucket, whose pages lie at depth.
type rowFunc func(depth int, flags uint32, key, value []byte) error

// check returns the sum of the rows of a file, which bolt holds open.
func check(bolt *bbolt.DB) (sum uint64, err error) {
	file, err := os.Open(bolt.Path())
	if err != nil {
		return 0, err
	}
	defer file.Close()
	c := checker{file: file, pageSize: int64(bolt.Info().PageSize)}
	err = bolt.View(func(tx *bbolt.Tx) error { return c.walkFile(int64(tx.ID()%2), tx.Size()) })
	return c.sum, err
}

func damage(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrDamaged, fmt.Sprintf(format, args...))
}

func (c *checker) walkFile(metaPage, size int64) error {
	info, err := c.file.Stat()
	if err != nil {
		return err
	}
	if info.Size() < size {
		return damage("it has %d of its %d bytes", info.Size(), size)
	}
	meta := make([]byte, metaFreelist+8)
	if _, err := c.file.ReadAt(meta, metaPage*c.pageSize); err != nil {
		return err
	}
	c.isMet = make([]bool, max(size/c.pageSize, 2))
	c.isMet[0], c.isMet[1] = true, true
	if err := c.walkFreelist(number64(meta, metaFreelist)); err != nil {
		return err
	}
	if _, err := c.walkTree(0, number64(meta, metaRoot), c.walkBucket); err != nil {
		return err
	}
	for id, isMet := range c.isMet {
		if !isMet {
			return damage("nothing leads to page %d", id)
		}
	}
	if c.stored != nil && string(c.stored) != Key(c.sum) {
		return damage("its rows do not match their checksum")
	}
	return nil
}

func (c *checker) meet(id uint64) error {
	if id >= uint64(len(c.isMet)) || c.isMet[id] {
		return damage("page %d is out of place", id)
	}
	c.isMet[id] = true
	return nil
}

// read returns a page, which is valid until the next of its depth is read.
func (c *checker) read(depth int, id uint64) ([]byte, error) {
	if depth >= maxDepth {
		return nil, damage("page %d lies too deep", id)
	}
	page := c.buffers[depth][:0]
	for next, pages := id, uint64(1); next-id < pages; next++ {
		if err := c.meet(next); err != nil {
			return nil, err
		}
		start := len(page)
		page = append(page, make([]byte, c.pageSize)...)
		if _, err := c.file.ReadAt(page[start:], int64(next)*c.pageSize); err != nil {
			return nil, err
		}
		pages = 1 + uint64(number32(page, 12))
		if number64(page, 0) != id || id+pages > uint64(len(c.isMet)) {
			return nil, damage("page %d has a wrong header", id)
		}
	}
	c.buffers[depth] = page
	return page, nil
}

func (c *checker) walkFreelist(id uint64) error {
	page, err := c.read(0, id)
	if err != nil {
		return err
	}
	ids, count := page[pageHeader:], uint64(countOf(page))
	if count == longFreelist {
		ids, count = ids[8:], number64(ids, 0)
	}
	if kindOf(page) != freelistKind || count > uint64(len(ids)/8) {
		return damage("page %d is no list of free pages", id)
	}
	for i := range int(count) {
		if err := c.meet(number64(ids, 8*i)); err != nil {
			return err
		}
	}
	return nil
}

// walkTree passes on the rows under a page, and returns the first one's key, by which
// the parent must know the page.
func (c *checker) walkTree(depth int, id uint64, take rowFunc) (first []byte, err error) {
	page, err := c.read(depth, id)
	if err != nil {
		return nil, err
	}
	if kindOf(page) != branchKind {
		return walkLeaf(depth, page, take)
	}
	if countOf(page) == 0 || pageHeader+countOf(page)*elementSize > len(page) {
		return nil, damage("page %d has a wrong count", id)
	}
	for i := range countOf(page) {
		element := page[pageHeader+i*elementSize:]
		childFirst, err := c.walkTree(depth+1, number64(element, 8), take)
		if err != nil {
			return nil, err
		}
		key, ok := within(element, number32(element, 0), uint64(number32(element, 4)))
		if !ok || !bytes.Equal(key, childFirst) {
			return nil, damage("page %d has a wrong key", id)
		}
		if i == 0 {
			first = key
		}
	}
	return first, nil
}

func walkLeaf(depth int, page []byte, take rowFunc) (first []byte, err error) {
	if len(page) < pageHeader || kindOf(page) != leafKind || pageHeader+countOf(page)*elementSize > len(page) {
		return nil, damage("a page of rows has a wrong header")
	}
	for i := range countOf(page) {
		element := page[pageHeader+i*elementSize:]
		keyLength := uint64(number32(element, 8))
		row, ok := within(element, number32(element, 4), keyLength+uint64(number32(element, 12)))
		if !ok {
			return nil, damage("a row lies outside its page")
		}
		if i == 0 {
			first = row[:keyLength]
		}
		if err := take(depth, number32(element, 0), row[:keyLength], row[keyLength:]); err != nil {
			return nil, err
		}
	}
	return first, nil
}

// walkBucket takes a row of the root, where each is a bucket.
func (c *checker) walkBucket(depth int, flags uint32, name, value []byte) (err error) {
	if flags != bucketFlag || len(value) < bucketHeader {
		return damage("a bucket has a wrong header")
	}
	seed := xxh3.Hash(name)
	var previous []byte
	take := func(_ int, flags uint32, key, value []byte) error {
		if flags != 0 || bytes.Compare(previous, key) >= 0 {
			return damage("a row of %q is out of place", name)
		}
		previous = append(previous[:0], key...)
		if string(name) == sumBucket {
			c.stored = append([]byte{}, value...)
		} else {
			c.sum += rowHash(seed, key, value)
		}
		return nil
	}
	if root := number64(value, 0); root != 0 {
		_, err = c.walkTree(depth+1, root, take)
	} else if page := value[bucketHeader:]; len(page) < pageHeader || number64(page, 0) != 0 {
		err = damage("the bucket %q has a wrong header", name)
	} else {
		_, err = walkLeaf(depth, page, take)
	}
	return err
}

func within(b []byte, offset uint32, length uint64) (part []byte, ok bool) {
	if uint64(offset)+length > uint64(len(b)) {
		return nil, false
	}
	return b[offset:][:length], true
}

func kindOf(page []byte) uint16        { return binary.NativeEndian.Uint16(page[8:]) }
func countOf(page []byte) int          { return int(binary.NativeEndian.Uint16(page[10:])) }
func number32(b []byte, at int) uint32 { return binary.NativeEndian.Uint32(b[at:]) }
func number64(b []byte, at int) uint64 { return binary.NativeEndian.Uint64(b[at:]) }
