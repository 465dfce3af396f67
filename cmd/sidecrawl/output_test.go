package main

import (
	"encoding"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sidecrawl/sidecrawl/internal/archive"
	"github.com/sidecrawl/sidecrawl/internal/archive/wacz"
	"github.com/sidecrawl/sidecrawl/internal/base/listing"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/dataset"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/hosts"
	"github.com/sidecrawl/sidecrawl/internal/crawl"
	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	"github.com/sidecrawl/sidecrawl/internal/inspect/audit"
	"github.com/sidecrawl/sidecrawl/internal/inspect/crawllog"
	"github.com/sidecrawl/sidecrawl/internal/inspect/export"
	"github.com/sidecrawl/sidecrawl/internal/inspect/novelty"
	"github.com/sidecrawl/sidecrawl/internal/links/backlinks"
	"github.com/sidecrawl/sidecrawl/internal/links/compare"
	"github.com/sidecrawl/sidecrawl/internal/links/graphfile"
	"github.com/sidecrawl/sidecrawl/internal/links/ingest"
)

// outputs returns what is printed, by its heading in docs/output.md.
func outputs() map[string]reflect.Type {
	return map[string]reflect.Type{
		"crawl, refresh, demo":            reflect.TypeFor[api.Status](),
		"status":                          reflect.TypeFor[fullStatus](),
		"A host in a status":              reflect.TypeFor[api.Host](),
		"check":                           reflect.TypeFor[crawl.Estimate](),
		"why":                             reflect.TypeFor[api.Why](),
		"A visit":                         reflect.TypeFor[api.Visit](),
		"control with an action":          reflect.TypeFor[api.Outcome](),
		"control without one":             reflect.TypeFor[api.Steering](),
		"audit":                           reflect.TypeFor[audit.Report](),
		"audit --requests":                reflect.TypeFor[audit.Line](),
		"show":                            reflect.TypeFor[archive.Page](),
		"verify":                          reflect.TypeFor[archive.Verification](),
		"pack":                            reflect.TypeFor[wacz.Summary](),
		"pages":                           reflect.TypeFor[crawllog.Row](),
		"export":                          reflect.TypeFor[export.Summary](),
		"A document of an export":         reflect.TypeFor[export.Document](),
		"graph build":                     reflect.TypeFor[ingest.Result](),
		"graph stats":                     reflect.TypeFor[graphfile.Stats](),
		"graph rank":                      reflect.TypeFor[rankSummary](),
		"graph convert":                   reflect.TypeFor[graphfile.Converted](),
		"novelty":                         reflect.TypeFor[novelty.Result](),
		"compare":                         reflect.TypeFor[compare.Result](),
		"backlinks":                       reflect.TypeFor[backlinks.Row](),
		"releases":                        reflect.TypeFor[releaseRow](),
		"host top, host get, host enrich": reflect.TypeFor[hosts.Row](),
		"host cdx":                        reflect.TypeFor[hosts.Captured](),
		"host vertices":                   reflect.TypeFor[hosts.Vertex](),
		"host degrees":                    reflect.TypeFor[hosts.Degree](),
		"host dataset":                    reflect.TypeFor[dataset.Shard](),
	}
}

func TestOutputReference(t *testing.T) {
	var named []string
	unseen := outputs()
	commands, _, _ := strings.Cut(readDoc(t, "output.md"), "\n## HTTP API") // which the dashboard's tests check
	for _, section := range strings.Split(commands, "\n## ")[1:] {
		heading, body, _ := strings.Cut(section, "\n")
		named, heading = append(named, quotedIn(heading)...), strings.ReplaceAll(heading, "`", "")
		if unseen[heading] == nil {
			t.Errorf("outputs() has no type for the section %q", heading)
		} else if diff := cmp.Diff(setOf(documentedFields(body)), setOf(fieldsOf(unseen[heading], ""))); diff != "" {
			t.Errorf("docs/output.md, %s (-page +code):\n%s", heading, diff)
		}
		delete(unseen, heading)
	}
	for heading := range unseen {
		t.Errorf("docs/output.md has no section %q", heading)
	}
	for _, command := range leaves(rootCommand()) {
		if flags := command.Flags(); (flags.Lookup("json") != nil || flags.Lookup("output") != nil) && !slices.Contains(named, nameOf(command)) {
			t.Errorf("no heading of docs/output.md names %s", nameOf(command))
		}
	}
}

func setOf(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

func quotedIn(text string) (names []string) {
	for _, match := range regexp.MustCompile("`([^`]+)`").FindAllStringSubmatch(text, -1) {
		names = append(names, match[1])
	}
	return names
}

// documentedFields reads the first column of a table, in which "a, b: c" is a, b, a.c and b.c.
func documentedFields(section string) (names []string) {
	for _, row := range regexp.MustCompile(`(?m)^\|[^|]+`).FindAllString(section, -1) {
		outer, inner, _ := strings.Cut(row, ":")
		for _, name := range quotedIn(outer) {
			names = append(names, name)
			for _, field := range quotedIn(inner) {
				names = append(names, name+"."+field)
			}
		}
	}
	return names
}

// fieldsOf returns the dotted JSON names under a struct, but not under one with a section of its own.
func fieldsOf(object reflect.Type, prefix string) (names []string) {
	for field := range object.Fields() {
		name, inner, under := listing.ColumnName(field), field.Type, prefix
		if name == "-" || !field.IsExported() && !field.Anonymous {
			continue
		}
		if name != "" || !field.Anonymous {
			names, under = append(names, prefix+name), prefix+name+"."
		}
		for slices.Contains([]reflect.Kind{reflect.Pointer, reflect.Slice, reflect.Map}, inner.Kind()) {
			inner = inner.Elem()
		}
		isText := inner.Implements(reflect.TypeFor[encoding.TextMarshaler]())
		if inner.Kind() == reflect.Struct && !isText && !slices.Contains(slices.Collect(maps.Values(outputs())), inner) {
			names = append(names, fieldsOf(inner, under)...)
		}
	}
	return names
}
