//go:build linux

package crawl

import (
	"bufio"
	"bytes"
	"crypto/sha1"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"

	"github.com/klauspost/compress/gzip"

	"github.com/sidecrawl/sidecrawl/internal/archive"
)

// floor is the least that an archiving crawler must do with a page: read it from a
// socket, take two digests, compress it and write it. It is told the URLs, and
// parses, remembers and indexes nothing.
type floor struct {
	Homes  []string
	Output string
}

func (f floor) run() error {
	file, err := os.Create(f.Output)
	if err != nil {
		return err
	}
	var body, member bytes.Buffer
	compressor, _ := gzip.NewWriterLevel(nil, archive.Compression)
	err = f.fetch(&body, func() error {
		member.Reset()
		compressor.Reset(&member)
		fmt.Fprintf(compressor, "%x %x\n", sha1.Sum(body.Bytes()), sha1.Sum(body.Bytes()[1:]))
		_, _ = compressor.Write(body.Bytes()) // to memory, so neither fails
		_ = compressor.Close()
		_, err := member.WriteTo(file)
		return err
	})
	return errors.Join(err, file.Sync(), file.Close())
}

// fetch reads each page into body and calls store. It asks for all of a host's pages
// at once, so as not to pay for a sleep at each, which a crawler of many hosts does not.
func (f floor) fetch(body *bytes.Buffer, store func() error) error {
	for _, home := range f.Homes {
		u, err := url.Parse(home)
		if err != nil {
			return err
		}
		conn, err := net.Dial("tcp", u.Host)
		if err != nil {
			return err
		}
		for number := 0; number < pagesPerHost && err == nil; number++ {
			_, err = fmt.Fprintf(conn, "GET /%d.html HTTP/1.1\r\nHost: %s\r\n\r\n", number, u.Host)
		}
		for number, in := 0, bufio.NewReader(conn); number < pagesPerHost && err == nil; number++ {
			if err = readBody(in, body); err == nil {
				err = store()
			}
		}
		if err := errors.Join(err, conn.Close()); err != nil {
			return err
		}
	}
	return nil
}

func readBody(in *bufio.Reader, body *bytes.Buffer) error {
	response, err := http.ReadResponse(in, nil)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	body.Reset()
	_, err = body.ReadFrom(response.Body)
	return err
}
