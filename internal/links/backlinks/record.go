package backlinks

import (
	"bytes"
	"encoding/binary"
	"iter"
	"net/netip"
	"strings"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

// A record starts with the byte of its section. Links are kept apart by how far they
// go, so that a search for links from outside need not wade through a site's menus.
//
//	link:  section, key of target, key of source, 2×kind + nofollow, stamp, text
//	visit: section, key, stamp, flags, address
const (
	sameHost   = 'h'
	sameDomain = 'd'
	elsewhere  = 'x'
	visits     = 'v'
)

// The flags of a visit.
const (
	setsLinks = 1 << iota
	noindex
	unchanged
)

// appendKey appends a URL in a form that makes a domain, a host and a page each a
// prefix: https://www.example.com:8443/a is "com.example.www./a\0https:8443\0".
func appendKey(b []byte, u parser.URL) []byte {
	host := u.Host()
	scheme, _, _ := strings.Cut(string(u), ":")
	b = append(append(appendHost(b, host), u.Target()...), 0)
	return append(append(append(b, scheme...), u.Authority()[len(host):]...), 0)
}

func appendHost(b []byte, host string) []byte {
	return append(append(b, release.Reverse(host)...), '.')
}

// keyLength returns the length of the key that b starts with.
func keyLength(b []byte) int {
	n := bytes.IndexByte(b, 0) + 1
	return n + bytes.IndexByte(b[n:], 0) + 1
}

func urlOf(key []byte) parser.URL {
	name, rest, _ := strings.Cut(string(key[:len(key)-1]), "\x00")
	host, path, _ := strings.Cut(name, "./")
	// A scheme may hold dots but not, in practice, end in one; a host's trailing dots come before the port.
	scheme, _, _ := strings.Cut(rest, ":")
	scheme = strings.TrimRight(scheme, ".")
	return parser.URL(scheme + "://" + release.Reverse(host) + rest[len(scheme):] + "/" + path)
}

// stamp names a visit by its start and its offset in the journal. The newest sorts first.
type stamp [20]byte

func stampOf(start time.Time, offset int64) (s stamp) {
	binary.BigEndian.PutUint64(s[:], ^uint64(start.Unix())^1<<63)
	binary.BigEndian.PutUint32(s[8:], ^uint32(start.Nanosecond()))
	binary.BigEndian.PutUint64(s[12:], ^uint64(offset))
	return s
}

func (s stamp) time() time.Time {
	return time.Unix(int64(^binary.BigEndian.Uint64(s[:])^1<<63), int64(^binary.BigEndian.Uint32(s[8:]))).UTC()
}

func (s stamp) offset() int64 { return int64(^binary.BigEndian.Uint64(s[12:])) }

// addRecords passes on the records of the visit at offset, each valid for that call.
func addRecords(v *journal.Visit, offset int64, add func([]byte)) {
	source := appendKey(nil, v.URL)
	when := stampOf(v.Start, offset)
	b := append(append(append(make([]byte, 0, 512), visits), source...), when[:]...)
	flags := bit(v.SetsLinks())*setsLinks | bit(v.Noindex)*noindex | bit(v.Status == 304)*unchanged
	add(append(append(b, flags), v.Addr.AsSlice()...))
	if !v.SetsLinks() {
		return
	}
	host := v.URL.Host()
	domain := release.DomainOf(host)
	for _, link := range v.Links {
		switch to := link.URL.Host(); {
		case to == host:
			b[0] = sameHost
		case strings.HasSuffix(to, domain) && release.DomainOf(to) == domain:
			b[0] = sameDomain
		default:
			b[0] = elsewhere
		}
		b = append(append(appendKey(b[:1], link.URL), source...), byte(link.Kind)<<1|bit(link.Nofollow))
		b = append(append(b, when[:]...), link.Text...)
		add(b)
	}
}

func bit(set bool) byte {
	if set {
		return 1
	}
	return 0
}

// sighting is a link record, taken apart.
type sighting struct {
	link           []byte // all that comes before the stamp, which is the same for each sighting of a link
	target, source []byte
	kind           parser.Kind
	nofollow       bool
	stamp          stamp
	text           []byte
}

func sightingOf(record []byte) sighting {
	source := 1 + keyLength(record[1:])
	flags := source + keyLength(record[source:])
	rest := record[flags+1:]
	return sighting{
		link: record[:flags+1], target: record[1:source], source: record[source:flags],
		kind: parser.Kind(record[flags] >> 1), nofollow: record[flags]&1 != 0, stamp: stamp(rest), text: rest[len(stamp{}):],
	}
}

// visit is a visit record, taken apart.
type visit struct {
	key   []byte
	stamp stamp
	flags byte
	addr  netip.Addr
}

func visitOf(record []byte) visit {
	end := 1 + keyLength(record[1:])
	rest := record[end+len(stamp{}):]
	addr, _ := netip.AddrFromSlice(rest[1:])
	return visit{key: record[1:end], stamp: stamp(record[end:]), flags: rest[0], addr: addr}
}

// thin drops all but the newest and the oldest sighting of each link, so that a page
// which is refreshed for ever does not make its links ever slower to read.
func thin(records iter.Seq[[]byte]) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		var link, oldest []byte
		for record := range records {
			if len(link) > 0 && bytes.HasPrefix(record, link) {
				oldest = append(oldest[:0], record...)
				continue
			}
			if len(oldest) > 0 && !yield(oldest) || !yield(record) {
				return
			}
			link, oldest = link[:0], oldest[:0]
			if record[0] != visits {
				link = append(link, sightingOf(record).link...)
			}
		}
		if len(oldest) > 0 {
			yield(oldest)
		}
	}
}
