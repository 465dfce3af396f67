package listing

import (
	"errors"
	"slices"
	"strings"
)

// Format is a way to print rows. It can be a command-line flag.
type Format string

// The formats.
const (
	Table   Format = "table"
	JSON    Format = "json"
	JSONL   Format = "jsonl"
	CSV     Format = "csv"
	Parquet Format = "parquet"
)

func (f *Format) String() string { return string(*f) }

// Type names the flag's kind of value in help.
func (*Format) Type() string { return "format" }

// Set accepts the name of a format.
func (f *Format) Set(name string) error {
	*f = Format(strings.ToLower(name))
	if !slices.Contains([]Format{Table, JSON, JSONL, CSV, Parquet}, *f) {
		return errors.New("use table, json, jsonl, csv or parquet")
	}
	return nil
}
