package archive

import (
	"bytes"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/nlnwa/gowarc/v3"

	"github.com/sidecrawl/sidecrawl/internal/base/wire"
)

// Mender rewrites the revisit records whose original is left out of a copy of the archive.
// The first revisit of an original becomes a response, with the payload that it was served,
// and the later ones refer to that. Each keeps its id, which its neighbours name.
type Mender struct {
	composer *Composer
	standIns map[string]standIn // by the id of the original
}

type standIn struct{ id, url, date string }

// NewMender returns a mender, which must be given a copy's revisits in their order.
func NewMender() *Mender { return &Mender{NewComposer(), map[string]standIn{}} }

// RefersTo returns the id of a revisit's original, and nothing for any other record.
func (r Record) RefersTo() string { return r.Header.Get(gowarc.WarcRefersTo) }

// ID returns the WARC-Record-ID.
func (r Record) ID() string { return r.Header.Get(gowarc.WarcRecordID) }

// Mend returns the record to copy in a revisit's place, and its gzip member. It returns
// none for a 304 that nothing in the copy can stand for.
func (m *Mender) Mend(revisit *Record, loadOriginal func() (*Record, error)) (mended *Record, member []byte, err error) {
	if earlier, ok := m.standIns[revisit.RefersTo()]; ok {
		m.begin("revisit", revisit)
		m.composer.field(gowarc.WarcProfile, revisit.Header.Get(gowarc.WarcProfile))
		m.composer.field(gowarc.WarcRefersTo, earlier.id)
		m.composer.field(gowarc.WarcRefersToTargetURI, earlier.url)
		m.composer.field(gowarc.WarcRefersToDate, earlier.date)
		mended, member = m.finish(revisit.Block)
		return mended, member, nil
	}
	if revisit.Header.Get(gowarc.WarcProfile) == gowarc.ProfileServerNotModifiedV1_1 {
		return nil, nil, nil
	}
	original, err := loadOriginal()
	if err != nil {
		return nil, nil, err
	}
	block, err := rejoin(revisit.Block, original.Block)
	if err != nil {
		return nil, nil, fmt.Errorf("the revisit of %s: %w", revisit.URL(), err)
	}
	m.standIns[strings.Clone(revisit.RefersTo())] = standIn{revisit.ID(), string(revisit.URL()), revisit.Header.Get(gowarc.WarcDate)}
	m.begin("response", revisit)
	mended, member = m.finish(block)
	return mended, member, nil
}

func (m *Mender) begin(kind string, like *Record) {
	m.composer.begin(kind, like.ID(), like.Header.Get(gowarc.WarcDate))
	for _, name := range []string{gowarc.WarcTargetURI, gowarc.WarcConcurrentTo, gowarc.WarcIPAddress, gowarc.WarcPayloadDigest} {
		m.composer.field(name, like.Header.Get(name))
	}
}

func (m *Mender) finish(block []byte) (*Record, []byte) {
	var member bytes.Buffer
	m.composer.write(&member, "application/http;msgtype=response", block)
	header := new(gowarc.WarcFields)
	for _, field := range m.composer.record.header {
		header.Add(field.Name, field.Value)
	}
	return &Record{Header: header, Block: block, Length: int64(member.Len())}, member.Bytes()
}

// rejoin puts a response's payload behind another's header, framed as that header says.
func rejoin(header, response []byte) ([]byte, error) {
	own, err := wire.Parse(header)
	if err != nil {
		return nil, err
	}
	source, err := wire.Parse(response)
	if err != nil {
		return nil, err
	}
	if !isChunked(own.Header) {
		return slices.Concat(header, source.Payload), nil
	}
	return fmt.Appendf(nil, "%s%x\r\n%s\r\n0\r\n\r\n", header, len(source.Payload), source.Payload), nil
}

func isChunked(header http.Header) bool {
	return strings.Contains(strings.ToLower(strings.Join(header["Transfer-Encoding"], ",")), "chunked")
}
