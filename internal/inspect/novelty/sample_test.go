package novelty

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestIntervalIsWilsons(t *testing.T) {
	for sampled, want := range map[Split][2]float64{{81, 182}: {0.2553, 0.3662}, {15, 133}: {0.0624, 0.1605}, {0, 20}: {0, 0.1611}, {1, 28}: {0.0061, 0.1718}} {
		if s := estimate(sampled, 1e12); math.Abs(s.Low-want[0]) > 1e-4 || math.Abs(s.High-want[1]) > 1e-4 {
			t.Errorf("%v: %+v, want %v", sampled, s, want)
		}
	}
	if s := estimate(Split{3, 9}, 12); s.Low != 0.25 || s.High != 0.25 {
		t.Errorf("a sample of everything gives %+v", s)
	}
}

// The new pages lie together, as those of a host do.
func TestIntervalsHoldTheTruth(t *testing.T) {
	const trials = 1000
	random, held := rand.New(rand.NewPCG(1, 2)), 0
	for range trials {
		of := 300 + random.Int64N(1000)
		size, fresh := 50+random.Int64N(200), random.Int64N(of)
		var sampled Split
		sample := newPicker(size, of)
		for page := range of {
			if sample.picks() {
				sampled.add(page < fresh)
			}
		}
		s, truth := estimate(sampled, of), float64(fresh)/float64(of)
		if s.Size != size {
			t.Fatalf("picked %d of %d, want %d", s.Size, of, size)
		}
		if s.Low <= truth && truth <= s.High {
			held++
		}
	}
	if held < 930 || held > 970 {
		t.Errorf("%d of %d intervals hold the truth", held, trials)
	}
}
