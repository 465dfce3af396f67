package wacz

import (
	"errors"
	"io"
	"net/netip"
	"strings"

	"github.com/nlnwa/gowarc/v3"

	"github.com/sidecrawl/sidecrawl/internal/archive"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
	"github.com/sidecrawl/sidecrawl/parser"
)

// sieve decides what becomes of each visit: it is copied, left out for a block, or mended
// because its original was left out.
type sieve struct {
	dir       folder.Dir
	isBlocked func(parser.URL, netip.Addr) bool
	omitted   map[string]place // the responses, by id
	mender    *archive.Mender
}

type place struct {
	file   string
	offset int64
}

func (s *sieve) omits(name string, x *archive.Exchange) bool {
	addr, _ := netip.ParseAddr(x.First().Header.Get(gowarc.WarcIPAddress)) // zero if only a proxy knew it
	if s.isBlocked == nil || !s.isBlocked(x.First().URL(), addr) {
		return false
	}
	if x.Response != nil && x.Response.Type() == "response" {
		s.omitted[strings.Clone(x.Response.ID())] = place{name, x.Response.Offset} // a copy, or it would keep the whole header
	}
	return true
}

func (s *sieve) lacksOriginal(r *archive.Record) bool {
	_, isOmitted := s.omitted[r.RefersTo()]
	return isOmitted
}

func (s *sieve) mend(revisit *archive.Record) (*archive.Record, []byte, error) {
	return s.mender.Mend(revisit, func() (*archive.Record, error) {
		at := s.omitted[revisit.RefersTo()]
		f, err := archive.Open(s.dir.WARC(), at.file)
		if err != nil {
			return nil, err
		}
		record, err := f.RecordAt(at.offset)
		return record, errors.Join(err, f.Close())
	})
}

// splicer copies a file from its start on, with some spans replaced.
type splicer struct {
	from  *archive.File
	to    io.Writer
	done  int64 // in the file
	shift int64 // from an offset in the file, past done, to the same byte in the copy
}

func (s *splicer) copyUpTo(end int64) error {
	_, err := io.CopyN(s.to, s.from.Section(s.done, end), end-s.done)
	s.done = end
	return err
}

func (s *splicer) replace(start, end int64, with []byte) error {
	if err := s.copyUpTo(start); err != nil {
		return err
	}
	s.done = end
	s.shift += int64(len(with)) - (end - start)
	_, err := s.to.Write(with)
	return err
}
