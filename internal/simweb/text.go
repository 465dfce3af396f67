package simweb

import (
	"math/rand/v2"
	"strings"

	"github.com/zeebo/xxh3"
)

// Random returns a generator that depends only on key.
func Random(key string) *rand.Rand { return rand.New(rand.NewPCG(xxh3.HashString(key), 0)) }

// Words returns n made-up words, a few of them common and most rare, as in a language.
func Words(random *rand.Rand, n int) string {
	const consonants, vowels = "bdfgklmnprstvz", "aeiou"
	var text strings.Builder
	for i := range n {
		if i > 0 {
			text.WriteByte(' ')
		}
		for word := 70 + random.IntN(1<<(4+random.IntN(11))); word > 0; word /= 70 {
			text.WriteByte(consonants[word%14])
			text.WriteByte(vowels[word/14%5])
		}
	}
	return text.String()
}

// HTML returns a page with text that only key gives, and a link to each of hrefs,
// which are written as they are.
func HTML(key string, hrefs ...string) string {
	random := Random(key)
	var page strings.Builder
	page.WriteString("<!doctype html><meta charset=utf-8><title>" + Words(random, 3) + "</title><p>" + Words(random, 80) + "</p>")
	for _, href := range hrefs {
		page.WriteString(`<a href="` + href + `">` + Words(random, 2) + "</a>\n")
	}
	return page.String()
}
