package config

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding/unicode"
)

func loadIn(t *testing.T, dir, text string) (Config, error) {
	t.Helper()
	path := filepath.Join(dir, "c.toml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(path)
}

func TestConfigsAsPeopleSaveThem(t *testing.T) {
	const clean = "[identity]\ncontact = 'me@uni.example'\n[seeds]\nfile = 'lists/é.txt'\n[seeds.commoncrawl]\n" +
		"[scope]\nwithin = 'seed-hosts'\nmax_bytes = 1_500_000\nmax_duration = '36h'\n[politeness]\nhost_delay = 0\nlatency_factor = 2\n"
	dir, want := t.TempDir(), Default()
	want.Output, want.Identity.Contact = filepath.Join(dir, "out"), "me@uni.example"
	want.Seeds = Seeds{File: filepath.Join(dir, "lists", "é.txt"), CommonCrawl: DefaultCommonCrawl()}
	want.Scope.Within, want.Scope.MaxBytes, want.Scope.MaxDuration = "seed-hosts", 1.5e6, Duration{36 * time.Hour}
	want.Politeness.HostDelay, want.Politeness.LatencyFactor, want.Discovery.Order = Duration{}, 2, "breadth-first"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for _, text := range []string{
		clean, "\uFEFF" + clean, utf16,
		strings.ReplaceAll(clean, "\n", "\r\n"), strings.ReplaceAll(clean, "\n", "\r"), strings.ReplaceAll(clean, "\n", " # note\n\n\t"),
		strings.NewReplacer("[seeds", "[Seeds", "within", "WITHIN", "seed-hosts", " Seed-Hosts", "txt'", "txt '", "1_500_000", "'1.5 mb'", "36h", "1.5 D").Replace(clean),
	} {
		got, err := loadIn(t, dir, text)
		if err := errors.Join(err, got.Validate()); err != nil {
			t.Errorf("%q: %v", text, err)
		} else if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%q (-want +got):\n%s", text, diff)
		}
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"[scope]\nmax_hop = 1":                `:2: unknown key "scope.max_hop"; did you mean "scope.max_hops"?`,
		"contact = 'x'":                       `:1: unknown key "contact"; did you mean "identity.contact"?`,
		"\n[seed]\nurls = []":                 `:2: unknown key "seed"; did you mean "seeds"?`,
		"output = 'a'\nOutput = 'b'":          "output is given twice",
		"[scope]\n[scope]":                    ":2: table scope already exists; give each",
		"[[scope]]":                           ":1: scope: write a table",
		"[scope]\nmax_pages = '5'":            ":2: scope.max_pages: write a whole number",
		"[scope]\nmax_pages = 1.000":          ":2: scope.max_pages: write a whole number",
		"[scope]\nassets = 'yes'":             ":2: scope.assets: write true or false",
		"[seeds]\nurls = 'a.example'":         ":2: seeds.urls: write a list",
		"[seeds]\nurls = [1]":                 ":2: seeds.urls: each entry: write text",
		"seeds = {commoncrawl = {top = '1'}}": ": seeds.commoncrawl.top: write a whole number",
		"[politeness]\nhost_delay = 2":        `:2: politeness.host_delay: "2" is not a duration`,
		"[politeness]\nhost_delay = '-1s'":    "is not a duration",
		"[politeness]\nhost_delay = 2s":       `:2: strings must be quoted; a line is`,
		"[refresh]\nmax_interval = '6M'":      "is not a duration",
		"[scope]\nmax_bytes = '1,5GB'":        `:2: scope.max_bytes: "1,5GB" is not a size`,
		"[scope]\nmax_bytes = '1.500'":        "is not a size",
		"[scope]\nmax_bytes = -1":             "is not a size",
		`output = "C:\Users\me"`:              ":1: " + backslashAdvice,
		`output = "C:\temp\new"`:              ":1: output: " + backslashAdvice,
		"[scope]\nexclude = [\"\\bcal\"]":     backslashAdvice,
		strings.Repeat("#", maxSize+1):        "larger than 1 MiB",
		"proxy = http://me:s@cret@p.example":  "\n    proxy = http://…@p.example",
		"output = “out”":                      ":1: curly quotes",
		"\n# caf\xe9":                         ":2: this is not UTF-8",
	} {
		_, err := loadIn(t, t.TempDir(), text)
		if _, ok := errors.AsType[*Error](err); !ok || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "c.toml") {
			t.Errorf("%.80q gave %v\nwant %s", text, err, want)
		}
	}
}

func TestReleaseIsAnchoredOnlyIfItNamesFiles(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "uk-host-ranks.txt.gz"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for release, isPath := range map[string]bool{"latest": false, "cc-main-2024-feb-apr-may": false, "https://m.example/x": false, "uk-host": true, "x/y": true} {
		want := release
		if isPath {
			want = filepath.Join(dir, release)
		}
		if c, err := loadIn(t, dir, "seeds.commoncrawl.release = '"+release+"'"); err != nil || c.Seeds.CommonCrawl.Release != want {
			t.Errorf("%s gave %+v, %v", release, c.Seeds.CommonCrawl, err)
		}
	}
}

func TestValidateReportsEverything(t *testing.T) {
	c := Default()
	c.Scope.Within, c.Scope.Exclude, c.Network.Proxy = "site", []string{"*.pdf"}, "me:secret@proxy.example"
	err := c.Validate()
	for _, key := range []string{"identity.contact", "seeds", "scope.within", "scope.exclude", "network.proxy"} {
		if err == nil || !strings.Contains(err.Error(), key+" ") || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: %v", key, err)
		}
	}
}

func TestTemplateShowsTheDefaults(t *testing.T) {
	want := Default()
	want.Seeds.CommonCrawl = DefaultCommonCrawl()
	want.Identity.AlsoObey = []string{"CCBot"}
	want.Discovery.TDMRep = true
	want.Scope.MaxPages = 10_000
	want.Scope.MaxDuration.Duration = 10 * time.Minute
	uncommented := regexp.MustCompile(`(?m)^# (\w+ = )`).ReplaceAllString(Template(), "$1")
	for _, text := range []string{Template(), uncommented} {
		got, err := file{"template", text}.decode()
		if err != nil {
			t.Fatal(err)
		}
		wantSameMeaning(t, want, got)
	}
}

// wantSameMeaning compares two configs once validation has filled in what depends on other keys.
func wantSameMeaning(t *testing.T, want, got Config) {
	t.Helper()
	_, _ = want.Validate(), got.Validate() // both lack a contact
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(Template())
	f.Add("[[scope]]\nmax_bytes = [1, {a = 1979-05-27}]")
	f.Fuzz(func(t *testing.T, text string) {
		c, err := file{"c.toml", text}.decode()
		_ = c.Validate()
		if err != nil && !strings.HasPrefix(err.Error(), "c.toml") {
			t.Errorf("the error does not name the file: %v", err)
		}
	})
}
