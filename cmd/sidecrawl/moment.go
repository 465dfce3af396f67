package main

import (
	"errors"
	"strings"
	"time"
)

// moment is a flag that names a second, a minute or a day, in UTC unless it gives a zone.
type moment struct{ start, end time.Time }

func (m *moment) Type() string { return "time" }

func (m *moment) String() string {
	if m.start.IsZero() {
		return ""
	}
	return m.start.Format(time.RFC3339)
}

func (m *moment) Set(typed string) error {
	typed = strings.TrimSuffix(strings.Trim(typed, " []"), " UTC")
	if len(typed) > 10 && typed[10] == 'T' {
		typed = typed[:10] + " " + typed[11:]
	}
	for layout, length := range map[string]time.Duration{
		"2006-01-02":           24 * time.Hour,
		"2006-01-02 15:04":     time.Minute,
		"2006-01-02 15:04:05":  time.Second,
		"20060102150405":       time.Second, // as in an index
		"02/Jan/2006:15:04:05": time.Second, // as in a server's log
	} {
		for _, zone := range []string{"", "Z07:00", "Z0700", " Z07:00", " Z0700"} {
			if t, err := time.Parse(layout+zone, typed); err == nil {
				m.start = t.UTC()
				m.end = t.Add(length).Truncate(time.Second).UTC()
				return nil
			}
		}
	}
	return errors.New(`write a time such as 2026-03-01, "2026-03-01 14:05" or 2026-03-01T14:05:00+01:00`)
}
