package trap

import (
	"fmt"
	"testing"
)

func TestYield(t *testing.T) {
	calendar, news := Patterns(origin+"/cal/1"), Patterns(origin+"/news/1")
	barren := func(pages int, isSuspect, breeds bool) (y Yield) {
		for range pages {
			y.Barren(calendar, isSuspect, map[string]bool{calendar[0]: breeds, WholeSite: breeds})
		}
		return y
	}
	then := func(y Yield, step func(Yield)) Yield { step(y); return y }
	// The verdicts are on a suspect of the pattern, another URL of it, and a suspect of another.
	for name, test := range map[string]struct {
		yield Yield
		want  [3]Verdict
	}{
		"a few barren pages":      {barren(demoteAfter-1, true, true), [3]Verdict{Follow, Follow, Follow}},
		"more":                    {barren(demoteAfter, true, true), [3]Verdict{Demote, Follow, Follow}},
		"thousands of leaves":     {barren(5000, false, false), [3]Verdict{Stop, Follow, Follow}},
		"many that breed":         {barren(stopAfter, true, true), [3]Verdict{Stop, Stop, Follow}},
		"many bare indexes":       {barren(5000, false, true), [3]Verdict{Stop, Stop, Follow}},
		"a whole barren site":     {barren(stopWider, true, false), [3]Verdict{Stop, Follow, Stop}},
		"which relents":           {then(barren(stopWider, true, false), Yield.Probe), [3]Verdict{Stop, Follow, Follow}},
		"news of its own":         {then(barren(stopAfter, false, true), func(y Yield) { y.Fertile(calendar, false) }), [3]Verdict{Follow, Follow, Follow}},
		"news elsewhere":          {then(barren(demoteAfter, true, true), func(y Yield) { y.Fertile(news, false) }), [3]Verdict{Demote, Follow, Follow}},
		"news behind barren ones": {then(barren(demoteAfter, true, true), func(y Yield) { y.Fertile(news, true) }), [3]Verdict{Follow, Follow, Follow}},
	} {
		var got [3]Verdict
		got[0], _ = test.yield.Judge(calendar, true)
		got[1], _ = test.yield.Judge(calendar, false)
		got[2], _ = test.yield.Judge(news, true)
		if got != test.want || got != [3]Verdict{} && !test.yield.IsWary() {
			t.Errorf("%s: %v, want %v", name, got, test.want)
		}
	}
}

func TestYieldForgetsShortStreaksFirst(t *testing.T) {
	var y Yield
	for range stopAfter {
		y.Barren([]string{"/cal/*"}, true, nil)
	}
	for i := range 10 * maxPatterns {
		y.Barren([]string{fmt.Sprint(i)}, true, nil)
	}
	if verdict, pattern := y.Judge([]string{"/cal/*"}, true); len(y) > maxPatterns || verdict != Stop || pattern != "/cal/*" {
		t.Errorf("%d patterns, and verdict %d by %q", len(y), verdict, pattern)
	}
}
