package cluster

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/sidecrawl/sidecrawl/parser"
)

// Some settings are not config keys.
const (
	seedsSetting   = "the seeds"
	commandSetting = "the command"
	suffixSetting  = "the public suffix list" // by which a host gets its shard
)

// Two keys are stored only if they are set, but must be compared either way.
const (
	knownSetting    = "known.sources"
	alsoObeySetting = "identity.also_obey"
)

// settings are what a cluster's workers must agree on, by name. A long value is a digest.
type settings map[string]string

// isOwn reports whether a key is each machine's own business, or is compared in another form.
func isOwn(key string) bool {
	table, _, _ := strings.Cut(key, ".")
	return table == "output" || table == "archive" || table == "seeds" || strings.HasPrefix(key, "cluster.regions.") || slices.Contains([]string{
		"network.connections", "network.dns_servers", "network.proxy", "network.ca_file", "cluster.region",
	}, key)
}

func newSettings(o *Options) settings {
	s := settings{}
	add := func(key, value string) {
		s[key] = value
		if len(value) > 80 {
			s[key] = fmt.Sprintf("a long value (digest %08x)", uint32(xxh3.HashString(value)))
		}
	}
	table := ""
	for line := range strings.Lines(o.Stored) { // which has one key a line
		if key, value, ok := strings.Cut(strings.TrimSpace(line), " = "); ok && !isOwn(table+key) {
			add(table+key, value)
		} else if name, ok := strings.CutPrefix(key, "["); ok {
			table = strings.TrimSuffix(name, "]") + "."
		}
	}
	add("cluster.regions", fmt.Sprint(o.Config.Cluster.Regions))
	add(seedsSetting, fmt.Sprintf("a set (digest %08x)", uint32(xxh3.HashString(strings.Join(o.Sources, " ")))))
	var sources []string
	for _, source := range o.Config.Known.Sources {
		sources = append(sources, filepath.Base(source)) // each machine has its own paths
	}
	add(knownSetting, fmt.Sprint(sources))
	add(alsoObeySetting, fmt.Sprint(o.Config.Identity.AlsoObey))
	add(commandSetting, o.Command)
	add(suffixSetting, parser.SuffixList)
	return s
}

// only returns some of the settings.
func (s settings) only(keys ...string) settings {
	some := maps.Clone(s)
	maps.DeleteFunc(some, func(key, _ string) bool { return !slices.Contains(keys, key) })
	return some
}

// digest leaves out the command, which changes nothing about what a crawl may reach.
func (s settings) digest() uint64 {
	rules := maps.Clone(s)
	delete(rules, commandSetting)
	maps.DeleteFunc(rules, func(key, value string) bool { return (key == knownSetting || key == alsoObeySetting) && value == "[]" })
	return xxh3.HashString(fmt.Sprint(rules)) // which prints a map in order
}

// differences describes each setting that both have and that differs, a line each.
func (s settings) differences(theirs settings) string {
	var lines strings.Builder
	for _, key := range slices.Sorted(maps.Keys(s)) {
		if other, ok := theirs[key]; ok && other != s[key] {
			fmt.Fprintf(&lines, "\n  %s: %s here, %s there", key, s[key], other)
		}
	}
	return lines.String()
}
