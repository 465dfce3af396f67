package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
	"github.com/sidecrawl/sidecrawl/internal/links/backlinks"
	"github.com/sidecrawl/sidecrawl/parser"
)

// levelValue is a flag that takes one of some levels.
type levelValue struct {
	level   release.Level
	allowed []string
}

// levelFlag gives a command its --level, which is empty unless it is given.
func levelFlag(command *cobra.Command, usage string, allowed ...string) *release.Level {
	value := &levelValue{allowed: allowed}
	command.Flags().Var(value, "level", usage)
	_ = command.RegisterFlagCompletionFunc("level", cobra.FixedCompletions(allowed, cobra.ShellCompDirectiveNoFileComp)) // the flag exists, and is new
	return &value.level
}

func (v *levelValue) String() string { return string(v.level) }
func (*levelValue) Type() string     { return "level" }

func (v *levelValue) Set(name string) error {
	v.level = release.Level(strings.ToLower(name))
	if !slices.Contains(v.allowed, string(v.level)) {
		return fmt.Errorf("use %s", english.WordSeries(v.allowed, "or"))
	}
	return nil
}

// linkFlags gives a command its --types and --skip-nofollow. Call the result once the command runs.
func linkFlags(command *cobra.Command, byDefault string, types ...string) func() (backlinks.Filter, error) {
	names := command.Flags().StringSlice("types", nil, "the types of a crawl's links that count, such as anchor,redirect, or all (default: "+byDefault+")")
	skipNofollow := command.Flags().Bool("skip-nofollow", false, "leave out a crawl's nofollow links")
	return func() (filter backlinks.Filter, err error) {
		filter.SkipNofollow = *skipNofollow
		if len(*names) > 0 {
			types = *names
		}
		for _, name := range types {
			var kind parser.Kind
			name = strings.ToLower(strings.TrimSpace(name))
			if name == "all" {
				for ; kind < parser.Variant; kind++ {
					filter.Kinds = append(filter.Kinds, kind)
				}
			} else if err := kind.UnmarshalText([]byte(name)); err != nil {
				return filter, usageError{fmt.Errorf("--types: %w", err)}
			}
			filter.Kinds = append(filter.Kinds, kind)
		}
		return filter, nil
	}
}
