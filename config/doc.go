// Package config turns a crawl's TOML file into a validated value.
//
// It owns the keys, their defaults and their error messages. docs/config.md is the
// reference.
package config
