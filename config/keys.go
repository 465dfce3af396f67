package config

import (
	"fmt"
	"iter"
	"reflect"
	"strings"

	"github.com/agnivade/levenshtein"
)

// keys yields the dotted name and the type of every key and table.
func keys() iter.Seq2[string, reflect.Type] {
	return func(yield func(string, reflect.Type) bool) { yieldKeys(reflect.TypeFor[Config](), "", yield) }
}

func yieldKeys(table reflect.Type, prefix string, yield func(string, reflect.Type) bool) bool {
	for field := range table.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("toml"), ",")
		if name == "" || name == "-" {
			continue
		}
		inner := field.Type
		if inner.Kind() == reflect.Pointer {
			inner = inner.Elem()
		}
		if !yield(prefix+name, inner) || isTable(inner) && !yieldKeys(inner, prefix+name+".", yield) {
			return false
		}
	}
	return true
}

func isTable(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && t != reflect.TypeFor[Duration]()
}

// suggest names the known key closest to an unknown one, looking in the other
// tables too: a key is as often misplaced as misspelt.
func suggest(unknown string) string {
	leaf := func(key string) string { return key[strings.LastIndexByte(key, '.')+1:] }
	best, least := "", len(leaf(unknown))+2
	for key := range keys() {
		distance := 2 * levenshtein.ComputeDistance(leaf(unknown), leaf(key))
		if strings.Contains(leaf(key), leaf(unknown)) {
			distance = min(distance, 3)
		}
		if strings.TrimSuffix(key, leaf(key)) != strings.TrimSuffix(unknown, leaf(unknown)) {
			distance++
		}
		if distance < least {
			best, least = key, distance
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", best)
}
