package progress

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestPlainLinesComeNowAndThen(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		sized, unsized, silent := Bytes(&out, "edges", 20_000), Count(&out, "rows", -1), Count(nil, "", 1)
		for range 9 {
			time.Sleep(time.Second)
			for _, bar := range []*Bar{sized, unsized, silent} {
				bar.Add(1000)
			}
		}
		if want := "edges: 5.0 kB of 20 kB, 15s left\nrows: 5,000 of an unknown total\n"; out.String() != want {
			t.Errorf("printed %q, want %q", &out, want)
		}
	})
}
