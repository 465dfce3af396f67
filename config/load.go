package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/pelletier/go-toml/v2"

	"github.com/sidecrawl/sidecrawl/internal/textfile"
)

// Error is a config that cannot be read or is not valid.
type Error struct{ Err error }

func (e *Error) Error() string { return e.Err.Error() }

// Unwrap returns the underlying error.
func (e *Error) Unwrap() error { return e.Err }

// Load reads a config file over the defaults and makes its paths absolute, taking
// them from the file's folder. Call [Config.Validate] before crawling with it.
func Load(path string) (Config, error) {
	text, err := textfile.Read(path)
	if err != nil {
		return Config{}, &Error{err}
	}
	c := Default()
	if hasCommonCrawl(text) {
		c.Seeds.CommonCrawl = DefaultCommonCrawl()
	}
	if err := toml.NewDecoder(strings.NewReader(text)).DisallowUnknownFields().Decode(&c); err != nil {
		return Config{}, &Error{explain(path, err)}
	}
	dir, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return Config{}, err
	}
	c.anchorPaths(dir)
	return c, nil
}

// hasCommonCrawl tells an empty table, which means all defaults, from none.
func hasCommonCrawl(text string) bool {
	var probe struct {
		Seeds struct{ CommonCrawl *struct{} }
	}
	return toml.Unmarshal([]byte(text), &probe) == nil && probe.Seeds.CommonCrawl != nil
}

func (c *Config) anchorPaths(dir string) {
	paths := []*string{&c.Output, &c.Seeds.File, &c.Scope.Blocklist, &c.Refresh.Feedback, &c.Network.CAFile}
	for i, example := range c.Focus.Examples {
		if !strings.Contains(example, "://") {
			paths = append(paths, &c.Focus.Examples[i])
		}
	}
	if cc := c.Seeds.CommonCrawl; cc != nil {
		if namesFiles(dir, cc.Release) {
			paths = append(paths, &cc.Release)
		}
		if !strings.Contains(cc.Mirror, "://") {
			paths = append(paths, &cc.Mirror)
		}
	}
	for _, path := range paths {
		if rest, ok := strings.CutPrefix(*path, "~/"); ok {
			if home, err := os.UserHomeDir(); err == nil {
				*path = filepath.Join(home, rest)
			}
		}
		if *path != "" && !filepath.IsAbs(*path) {
			*path = filepath.Join(dir, *path)
		}
	}
}

// namesFiles reports whether a release is a path or file prefix, and not a name or URL.
func namesFiles(dir, release string) bool {
	if release == "" || strings.EqualFold(release, "latest") || strings.Contains(release, "://") {
		return false
	}
	entries, _ := os.ReadDir(dir) // an unreadable folder holds no release
	for _, entry := range entries {
		if rest, ok := strings.CutPrefix(entry.Name(), release); ok && (rest == "" || rest[0] == '-' || rest[0] == '.') && filepath.Ext(rest) != ".toml" {
			return true
		}
	}
	return !strings.HasPrefix(strings.ToLower(release), "cc-main-") && strings.ContainsAny(release, `/\.`)
}

func explain(path string, err error) error {
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		var all []error
		for _, e := range unknown.Errors {
			line, _ := e.Position()
			key := strings.Join(e.Key(), ".")
			all = append(all, fmt.Errorf("%s:%d: unknown key %q%s", path, line, key, suggest(key)))
		}
		return errors.Join(all...)
	}
	if malformed, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := malformed.Position()
		return fmt.Errorf("%s:%d: %s\n%s", path, line, strings.TrimPrefix(err.Error(), "toml: "), malformed.String())
	}
	return fmt.Errorf("%s: %w", path, err)
}

// suggest names the known key closest to an unknown one, looking in the other
// tables too: a key is as often misplaced as misspelt.
func suggest(unknown string) string {
	unknown = strings.ToLower(unknown)
	leaf := func(key string) string { return key[strings.LastIndexByte(key, '.')+1:] }
	best, least := "", len(leaf(unknown))+2
	for _, key := range keys(reflect.TypeFor[Config](), "") {
		distance := 2 * levenshtein.ComputeDistance(leaf(unknown), leaf(key))
		if strings.Contains(leaf(key), leaf(unknown)) {
			distance = min(distance, 3)
		}
		if strings.TrimSuffix(key, leaf(key)) != strings.TrimSuffix(unknown, leaf(unknown)) {
			distance++
		}
		if distance < least {
			best, least = key, distance
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", best)
}

// keys lists the dotted names of a table's keys and tables.
func keys(table reflect.Type, prefix string) []string {
	var names []string
	for field := range table.Fields() {
		name := field.Tag.Get("toml")
		if name == "" {
			continue
		}
		names = append(names, prefix+name)
		inner := field.Type
		if inner.Kind() == reflect.Pointer {
			inner = inner.Elem()
		}
		if inner.Kind() == reflect.Struct {
			names = append(names, keys(inner, prefix+name+".")...)
		}
	}
	return names
}
