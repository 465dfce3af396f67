package config

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

// Duration is a length of time, written with its unit: "250ms", "2s", "1h30m", "7d".
type Duration struct{ time.Duration }

// UnmarshalText refuses a bare number, which could be seconds or milliseconds.
func (d *Duration) UnmarshalText(text []byte) error {
	written := strings.ReplaceAll(string(text), " ", "")
	if !strings.HasSuffix(written, "M") { // which could be months
		written = strings.ToLower(written)
	}
	value, err := time.ParseDuration(written)
	if number, isDays := strings.CutSuffix(written, "d"); isDays && !strings.ContainsAny(number, "hms") {
		value, err = time.ParseDuration(number + "h")
		value = 24 * min(value, math.MaxInt64/24)
	}
	if err != nil || value < 0 {
		return fmt.Errorf(`%q is not a duration; write one with its unit, such as "250ms", "2s" or "7d"`, text)
	}
	d.Duration = value
	return nil
}

// MarshalText writes the form that UnmarshalText reads.
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// Size is a number of bytes, written as a number or with a unit: "500MB", "10MiB".
type Size int64

// UnmarshalText refuses "1,5GB" and "1.500", whose marks could be decimal points or separators.
func (s *Size) UnmarshalText(text []byte) error {
	value, err := humanize.ParseBytes(strings.TrimSpace(string(text)))
	number := strings.TrimRight(string(text), " bB")
	isFractionOfByte := strings.Contains(number, ".") && strings.Trim(number, " .0123456789") == ""
	if err != nil || value > math.MaxInt64 || strings.Contains(number, ",") || isFractionOfByte {
		return fmt.Errorf(`%q is not a size; write a number of bytes, or one with its unit, such as "1.5GB" or "10MiB"`, text)
	}
	*s = Size(value)
	return nil
}

// MarshalText writes the form that UnmarshalText reads.
func (s Size) MarshalText() ([]byte, error) { return strconv.AppendInt(nil, int64(s), 10), nil }
