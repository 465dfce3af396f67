package codec

import (
	"bytes"
	"testing"
	"time"
)

type older struct {
	Text string    `cbor:"1,keyasint"`
	Time time.Time `cbor:"2,keyasint"`
}

type newer struct {
	older
	List []int `cbor:"3,keyasint"`
}

func TestValuesSurviveExactlyAndAcrossVersions(t *testing.T) {
	want := newer{older{"not UTF-8: \xff", time.Unix(1e9, 123456789)}, make([]int, 200_000)}
	data, err := New[newer]().Encode(&want)
	if err != nil {
		t.Fatal(err)
	}
	if got, err := New[newer]().Decode(data); err != nil || len(got.List) != len(want.List) {
		t.Errorf("got a list of %d, %v", len(got.List), err)
	}
	got, err := New[older]().Decode(data)
	clear(data)
	if err != nil || got.Text != want.Text || !got.Time.Equal(want.Time) {
		t.Errorf("got %v, %v, want %v", got, err, want.older)
	}
}

func TestIsCutShort(t *testing.T) {
	c := New[older]()
	data, err := c.Encode(&older{Text: "text"})
	if err != nil {
		t.Fatal(err)
	}
	for length := range len(data) + 1 {
		if got := c.IsCutShort(bytes.NewReader(data[:length])); got != (length < len(data)) {
			t.Errorf("%d bytes of %d are cut short: %t", length, len(data), got)
		}
	}
}

func TestACheckedEncodingShowsAnyDamage(t *testing.T) {
	c := New[older]()
	data, err := c.EncodeChecked(&older{Text: "text"})
	if err != nil {
		t.Fatal(err)
	}
	if got, err := c.DecodeChecked(data); err != nil || got.Text != "text" {
		t.Errorf("got %v, %v", got, err)
	}
	for i := range data {
		flipped := bytes.Clone(data)
		flipped[i] ^= 1
		for _, damaged := range [][]byte{flipped, data[:i]} {
			if got, err := c.DecodeChecked(damaged); err == nil {
				t.Errorf("%x passed for %v", damaged, got)
			}
		}
	}
}
