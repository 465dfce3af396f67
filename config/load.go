package config

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/sidecrawl/sidecrawl/internal/base/textfile"
)

// maxSize bounds a config, as the time to read TOML grows with the square of the number of keys.
const maxSize = 1 << 20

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
	if len(text) > maxSize {
		return Config{}, &Error{fmt.Errorf("%s is larger than 1 MiB, the limit for a config; long lists belong in seeds.file and scope.blocklist", path)}
	}
	c, err := file{path, text}.decode()
	if err != nil {
		return Config{}, &Error{err}
	}
	dir, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return Config{}, err
	}
	c.anchorPaths(dir)
	return c, nil
}

// file is a config's text, with the name that messages call it by.
type file struct{ path, text string }

// decode reads the file without types first, so that it can report every wrong key
// and value at once, and in the user's words.
func (f file) decode() (Config, error) {
	var untyped map[string]any
	if err := toml.Unmarshal([]byte(f.text), &untyped); err != nil {
		return Config{}, f.explainSyntax(err)
	}
	seen := map[string]bool{}
	if err := f.checkTable(untyped, "", seen); err != nil {
		return Config{}, err
	}
	c := Default()
	if seen["seeds.commoncrawl"] { // even if empty, which means all defaults
		c.Seeds.CommonCrawl = DefaultCommonCrawl()
	}
	if seen["cluster"] {
		c.Cluster = DefaultCluster()
	}
	if err := toml.Unmarshal([]byte(f.text), &c); err != nil {
		return Config{}, f.explainSyntax(err)
	}
	return c, nil
}

func (c *Config) anchorPaths(dir string) {
	paths := []*string{&c.Seeds.File, &c.Scope.Blocklist, &c.Refresh.Feedback, &c.Network.CAFile}
	if !strings.Contains(c.Output, "://") { // which is refused by name
		paths = append(paths, &c.Output)
	}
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
	for i, source := range c.Known.Sources {
		c.Known.Sources[i] = strings.TrimSpace(source)
		if isLocalSource(dir, c.Known.Sources[i]) {
			paths = append(paths, &c.Known.Sources[i])
		}
	}
	if cluster := c.Cluster; cluster != nil {
		paths = append(paths, &cluster.Credentials, &cluster.CAFile, &cluster.CertFile, &cluster.KeyFile)
	}
	for _, path := range paths {
		*path = strings.TrimSpace(*path)
		if rest, ok := strings.CutPrefix(filepath.ToSlash(*path), "~/"); ok {
			if home, err := os.UserHomeDir(); err == nil {
				*path = filepath.Join(home, rest)
			}
		}
		if *path != "" && !filepath.IsAbs(*path) {
			*path = filepath.Join(dir, *path)
		}
	}
}

// isLocalSource reports whether one of known.sources is a path, and not an id or a URL.
func isLocalSource(dir, source string) bool {
	if strings.EqualFold(source, "latest") || strings.Contains(source, "://") {
		return false
	}
	isID := strings.HasPrefix(strings.ToLower(source), "cc-main-") && !strings.ContainsAny(source, `/\.`)
	holds := func(name string) bool {
		_, err := os.Stat(filepath.Join(dir, source, name))
		return err == nil
	}
	return !isID || holds("cluster.idx") || holds("indexes")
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
