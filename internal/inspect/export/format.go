package export

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
)

// Format is a kind of file to export to. It can be a command-line flag.
type Format string

// The formats.
const (
	JSONL   Format = "jsonl"
	Parquet Format = "parquet"
	WET     Format = "wet"
	WARC    Format = "warc"
)

func (f *Format) String() string { return string(*f) }

// Type names the flag's kind of value in help.
func (*Format) Type() string { return "format" }

// Set accepts the name of a format.
func (f *Format) Set(name string) error {
	format := Format(strings.ToLower(name))
	if !slices.Contains([]Format{JSONL, Parquet, WET, WARC}, format) {
		return errors.New("use jsonl, parquet, wet or warc")
	}
	*f = format
	return nil
}

// FormatOf returns the format that a file's name ends in, or none.
func FormatOf(path string) (f Format) {
	name := strings.TrimSuffix(strings.ToLower(path), compressionOf(path))
	_ = f.Set(strings.TrimPrefix(filepath.Ext(name), ".")) // any other leaves it empty
	return f
}

// The endings that ask for compression.
const (
	gzipEnding = ".gz"
	zstdEnding = ".zst"
)

func compressionOf(path string) string {
	if ending := strings.ToLower(filepath.Ext(path)); ending == gzipEnding || ending == zstdEnding {
		return ending
	}
	return ""
}

// CheckName refuses a name that promises a compression which the format does not have.
func (f Format) CheckName(path string) error {
	switch ending := compressionOf(path); {
	case f == Parquet && ending != "":
		return errors.New("a Parquet file is compressed within; leave out " + ending)
	case f != JSONL && ending == zstdEnding:
		return errors.New("WARC and WET files are compressed with gzip; end the name in .gz")
	}
	return nil
}
