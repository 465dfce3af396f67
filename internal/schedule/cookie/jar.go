package cookie

import (
	"cmp"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/sidecrawl/sidecrawl/parser"
)

// A site's cookies are bounded in number and, so that servers accept the field, in size. The oldest go first.
const (
	mostCookies = 50
	mostBytes   = 6 << 10
	longestLine = 4096
	longestLife = 400 * 24 * time.Hour
)

// Jar is the cookies of one site, oldest first. It is given only that site's URLs.
type Jar []cookie

type cookie struct {
	Name     string    `cbor:"1,keyasint"`
	Value    string    `cbor:"2,keyasint,omitempty"`
	Domain   string    `cbor:"3,keyasint"`
	Path     string    `cbor:"4,keyasint"`
	Expires  time.Time `cbor:"5,keyasint,omitzero"`
	HostOnly bool      `cbor:"6,keyasint,omitempty"`
	Secure   bool      `cbor:"7,keyasint,omitempty"`
}

// Lines returns as much of a response's Set-Cookie fields as a jar could keep.
func Lines(header http.Header) (lines []string) {
	size := 0
	for _, line := range header["Set-Cookie"] {
		if len(line) <= longestLine && size+len(line) <= 2*mostBytes && len(lines) < mostCookies {
			size += len(line)
			lines = append(lines, line)
		}
	}
	return lines
}

// Hash stands for the value of a Cookie field. It is 0 only for none.
func Hash(field string) uint32 {
	if field == "" {
		return 0
	}
	return uint32(xxh3.HashString(field)) | 1
}

// Set takes the Set-Cookie lines of an answer from u, and reports whether any cookie is new or has a new value.
func (j *Jar) Set(u parser.URL, lines []string, now time.Time) (gained bool) {
	*j = slices.DeleteFunc(*j, func(c cookie) bool { return c.hasExpired(now) })
	for _, line := range lines {
		c, ok := parse(u, line, now)
		if !ok {
			continue
		}
		i := slices.IndexFunc(*j, func(old cookie) bool { return old.Name == c.Name && old.Domain == c.Domain && old.Path == c.Path })
		switch {
		case c.hasExpired(now) && i >= 0:
			*j = slices.Delete(*j, i, i+1)
		case c.hasExpired(now):
		case i >= 0:
			gained = gained || (*j)[i].Value != c.Value
			(*j)[i] = c
		default:
			gained = true
			*j = append(*j, c)
		}
	}
	for len(*j) > mostCookies || j.size() > mostBytes {
		*j = slices.Delete(*j, 0, 1)
	}
	return gained
}

func (j Jar) size() (bytes int) {
	for _, c := range j {
		bytes += len(c.Name) + len("=; ") + len(c.Value) + len(c.Path)
	}
	return bytes
}

func parse(u parser.URL, line string, now time.Time) (cookie, bool) {
	// net/http turns down values that browsers return as they came, such as JSON, so it reads only the attributes.
	pair, attributes, _ := strings.Cut(line, ";")
	name, value, isPair := strings.Cut(pair, "=")
	parsed, err := http.ParseSetCookie("name=;" + attributes)
	if !isPair || err != nil || strings.ContainsFunc(pair, isControl) {
		return cookie{}, false
	}
	c := cookie{
		Name: strings.TrimSpace(name), Value: strings.TrimSpace(value), Path: parsed.Path, Secure: parsed.Secure,
		Domain: strings.ToLower(strings.TrimPrefix(parsed.Domain, ".")),
	}
	if c.Domain == "" {
		c.Domain = u.Host()
		c.HostOnly = true
	}
	if !strings.HasPrefix(c.Path, "/") {
		c.Path = path.Dir(u.Path())
	}
	switch {
	case parsed.MaxAge != 0: // which is negative for "at once"
		c.Expires = now.Add(time.Duration(min(parsed.MaxAge, int(longestLife.Seconds()))) * time.Second)
	case !parsed.Expires.IsZero():
		c.Expires = now.Add(min(max(parsed.Expires.Sub(now), -time.Second), longestLife))
	}
	isOwn := isWithin(u.Host(), c.Domain) && isWithin(c.Domain, parser.Site(u.Host()))
	return c, c.Name != "" && isOwn
}

func isControl(r rune) bool { return r < ' ' || r == 0x7f }

func isWithin(host, domain string) bool { return host == domain || strings.HasSuffix(host, "."+domain) }

func (c *cookie) hasExpired(now time.Time) bool { return !c.Expires.IsZero() && !now.Before(c.Expires) }

func (c *cookie) isFor(u parser.URL) bool {
	rest, isBelow := strings.CutPrefix(u.Path(), c.Path)
	pathFits := isBelow && (rest == "" || rest[0] == '/' || strings.HasSuffix(c.Path, "/"))
	hostFits := u.Host() == c.Domain || !c.HostOnly && isWithin(u.Host(), c.Domain)
	return pathFits && hostFits && (u.IsSecure() || !c.Secure)
}

// Field returns the value of the Cookie field for a request, or "".
func (j Jar) Field(u parser.URL, now time.Time) string {
	sent := slices.DeleteFunc(slices.Clone(j), func(c cookie) bool { return c.hasExpired(now) || !c.isFor(u) })
	slices.SortStableFunc(sent, func(a, b cookie) int { return cmp.Compare(len(b.Path), len(a.Path)) })
	pairs := make([]string, len(sent))
	for i, c := range sent {
		pairs[i] = c.Name + "=" + c.Value
	}
	return strings.Join(pairs, "; ")
}
