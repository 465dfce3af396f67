package wacz

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/sidecrawl/sidecrawl/internal/base/extsort"
	"github.com/sidecrawl/sidecrawl/parser"
)

// blockLines is how many index lines a reader fetches at a time.
const blockLines = 1024

// key is the one that wabac.js looks a URL up under. Unlike pywb's, it keeps the path as
// it is, and with pywb's keys a lookup near the edge of a block would fetch the wrong one.
func key(u parser.URL) string {
	authority := strings.ToLower(u.Authority())
	if rest, ok := strings.CutPrefix(authority, "www"); ok {
		rest, ok = strings.CutPrefix(strings.TrimLeft(rest, "0123456789"), ".")
		if ok {
			authority = rest
		}
	}
	host, port := authority, ""
	if i := strings.LastIndexByte(authority, ':'); i > strings.LastIndexByte(authority, ']') {
		host, port = authority[:i], authority[i:]
	}
	labels := strings.Split(host, ".")
	slices.Reverse(labels)
	key := strings.Join(labels, ",") + port + ")" + strings.ToLower(u.Path())
	if query := strings.ToLower(u.Query()); query != "" {
		key += "?" + strings.Join(slices.Sorted(strings.SplitSeq(query, "&")), "&")
	}
	return key
}

// writeIndex writes the lines as a run of gzip members, and a second index of each
// member's first line, so that a reader need not load them all.
func writeIndex(out *container, lines *extsort.Sorter) error {
	blocks := bytes.NewBufferString(`!meta 0 {"format":"cdxj-gzip-1.0","filename":"index.cdx.gz"}` + "\n")
	err := out.add("indexes/index.cdx.gz", zip.Store, func(w io.Writer) error {
		var (
			plain, packed bytes.Buffer
			count, offset int
		)
		member := gzip.NewWriter(nil)
		flush := func() error {
			if plain.Len() == 0 {
				return nil
			}
			member.Reset(&packed)
			_, _ = member.Write(plain.Bytes()) // from memory to memory: it cannot fail
			_ = member.Close()
			first := bytes.SplitN(plain.Bytes(), []byte(" "), 3)
			fmt.Fprintf(blocks, `%s %s {"offset":%d,"length":%d,"digest":"sha256:%x"}`+"\n", first[0], first[1], offset, packed.Len(), sha256.Sum256(packed.Bytes()))
			offset += packed.Len()
			plain.Reset()
			_, err := packed.WriteTo(w)
			return err
		}
		for line := range lines.All() {
			plain.Write(line)
			count++
			if count%blockLines == 0 {
				if err := flush(); err != nil {
					return err
				}
			}
		}
		return errors.Join(lines.Err(), flush())
	})
	if err != nil {
		return err
	}
	return out.add("indexes/index.idx", zip.Store, func(w io.Writer) error {
		_, err := blocks.WriteTo(w)
		return err
	})
}
