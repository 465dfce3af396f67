//go:build linux

package crawl

import (
	"bufio"
	"bytes"
	"crypto/sha1"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"

	"github.com/sidecrawl/sidecrawl/internal/base/deflate"

	"github.com/klauspost/compress/gzip"

	"github.com/sidecrawl/sidecrawl/internal/base/wire"
)

// floor is the least that an archiving crawler must do with a page: read it from a socket,
// inflate it if it came gzipped and compress it if not, take two digests and write it. It
// does each as sidecrawl does. It is told the URLs, and parses, remembers and indexes nothing.
type floor struct {
	Homes  []string
	CAFile string // if the hosts speak TLS
	Output string
}

func (f floor) run() error {
	file, err := os.Create(f.Output)
	if err != nil {
		return err
	}
	var (
		member    bytes.Buffer
		decoder   wire.Decoder
		deflating deflate.Writer
	)
	storing, _ := gzip.NewWriterLevel(nil, gzip.NoCompression) // the level is valid
	store := func(header http.Header, body []byte) error {
		if _, err := decoder.Decode(&wire.Response{Header: header, Payload: body}, 40<<20); err != nil {
			return err
		}
		member.Reset()
		var compressor io.WriteCloser
		if header.Get("Content-Encoding") == "" {
			deflating.Reset(&member)
			compressor = &deflating
		} else {
			storing.Reset(&member)
			compressor = storing
		}
		fmt.Fprintf(compressor, "%x %x\n", sha1.Sum(body), sha1.Sum(body[1:]))
		_, _ = compressor.Write(body) // to memory, so neither fails
		_ = compressor.Close()
		_, err := member.WriteTo(file)
		return err
	}
	var body bytes.Buffer
	for _, home := range f.Homes {
		if err := f.fetch(home, &body, store); err != nil {
			return errors.Join(err, file.Close())
		}
	}
	return errors.Join(file.Sync(), file.Close())
}

// fetch reads each of a host's pages into body and calls store. It asks for all of them
// at once, so as not to pay for a sleep at each, which a crawler of many hosts does not.
func (f floor) fetch(home string, body *bytes.Buffer, store func(http.Header, []byte) error) error {
	u, err := url.Parse(home)
	if err != nil {
		return err
	}
	conn, err := f.dial(u.Host)
	if err != nil {
		return err
	}
	defer conn.Close()
	for number := range pagesPerHost {
		if _, err := fmt.Fprintf(conn, "GET /%d.html HTTP/1.1\r\nHost: %s\r\n\r\n", number, u.Host); err != nil {
			return err
		}
	}
	in := bufio.NewReader(conn)
	for range pagesPerHost {
		response, err := http.ReadResponse(in, nil)
		if err != nil {
			return err
		}
		body.Reset()
		_, err = body.ReadFrom(response.Body)
		if err := errors.Join(err, response.Body.Close()); err != nil {
			return err
		}
		if err := store(response.Header, body.Bytes()); err != nil {
			return err
		}
	}
	return nil
}

func (f floor) dial(address string) (net.Conn, error) {
	if f.CAFile == "" {
		return net.Dial("tcp", address)
	}
	root, err := os.ReadFile(f.CAFile)
	if err != nil {
		return nil, err
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(root)
	return tls.Dial("tcp", address, &tls.Config{RootCAs: roots})
}
