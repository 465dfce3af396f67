package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/internal/schedule/seeds"
)

const (
	defaultConfig = "crawl.toml"
	configHelp    = "CONFIG is " + defaultConfig + " unless one is named, and flags override it. A URL means --seed URL.\n" +
		"With a seed and --contact, no config is read unless one is named."
)

// configFlags adds the flags that stand for config keys, and returns what loads the config under them.
func configFlags(command *cobra.Command) func(args []string) (config.Config, error) {
	flags, given := command.Flags(), config.Default()
	flags.StringArrayVar(&given.Seeds.URLs, "seed", nil, "a URL or host to start from; repeat it for more")
	flags.IntVar(&given.Scope.MaxHops, "hops", given.Scope.MaxHops, "how many links to follow from a seed")
	flags.Int64Var(&given.Scope.MaxPages, "max-pages", 0, "stop after `N` pages, over all runs; 0 is no limit")
	flags.Var(durationFlag{&given.Scope.MaxDuration}, "max-duration", "stop after crawling this long, over all runs, such as 15m or 7d; 0 is no limit")
	flags.StringVar(&given.Identity.Contact, "contact", "", "a URL or e-mail address at which site owners can reach you")
	flags.StringVar(&given.Output, "out", given.Output, "the crawl folder")
	flags.BoolVar(&given.Network.AllowPrivate, "allow-private", false, "permit loopback, private and link-local addresses")
	return func(args []string) (config.Config, error) {
		path, urls, err := sortArguments(args)
		if err != nil {
			return given, err
		}
		given.Seeds.URLs = append(given.Seeds.URLs, urls...)
		if path == "" {
			hasSeeds, hasDefault := len(given.Seeds.URLs) > 0, isFile(defaultConfig)
			switch {
			case hasSeeds && (flags.Changed("contact") || !hasDefault):
				return given, nil
			case !hasDefault:
				return given, usageError{errors.New("there is no " + defaultConfig + " here: name a config, or give --seed and --contact; sidecrawl init writes a config")}
			case hasSeeds:
				fmt.Fprintf(command.ErrOrStderr(), "Adding to the seeds of %s. With --contact, that file is not read.\n", defaultConfig)
			}
			path = defaultConfig
		}
		c, err := config.Load(path)
		c.Seeds.URLs = append(c.Seeds.URLs, given.Seeds.URLs...)
		for name, override := range map[string]func(){
			"hops":          func() { c.Scope.MaxHops = given.Scope.MaxHops },
			"max-pages":     func() { c.Scope.MaxPages = given.Scope.MaxPages },
			"max-duration":  func() { c.Scope.MaxDuration = given.Scope.MaxDuration },
			"contact":       func() { c.Identity.Contact = given.Identity.Contact },
			"out":           func() { c.Output = given.Output },
			"allow-private": func() { c.Network.AllowPrivate = given.Network.AllowPrivate },
		} {
			if flags.Changed(name) {
				override()
			}
		}
		return c, err
	}
}

// sortArguments tells the config from the seeds. What could be either is a file if it exists.
func sortArguments(args []string) (path string, urls []string, err error) {
	for _, arg := range args {
		switch {
		case seeds.IsUnmistakable(arg) && !isFile(arg):
			urls = append(urls, arg)
		case path != "":
			return "", nil, usageError{fmt.Errorf("name one config: neither %q nor %q is a URL", path, arg)}
		default:
			path = arg
		}
	}
	return path, urls, nil
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

// budgetSetting names where the budget that ended a run was set: a flag, or a key of the config.
func budgetSetting(command *cobra.Command, key string) string {
	if flag := strings.ReplaceAll(key, "_", "-"); command.Flags().Changed(flag) {
		return "--" + flag
	}
	return "scope." + key
}

// durationFlag reads a duration as a config does.
type durationFlag struct{ *config.Duration }

func (durationFlag) Type() string            { return "duration" }
func (f durationFlag) Set(text string) error { return f.UnmarshalText([]byte(text)) }
