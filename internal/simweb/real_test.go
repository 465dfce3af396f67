package simweb

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"testing"
)

func get(t *testing.T, h *RealHost, target string) (packed int, body []byte) {
	t.Helper()
	answer := httptest.NewRecorder()
	h.ServeHTTP(answer, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "https://"+h.canonicalName()+target, nil))
	packed = answer.Body.Len()
	unpacker, err := gzip.NewReader(answer.Body)
	if err == nil {
		body, err = io.ReadAll(unpacker)
	}
	if err != nil {
		t.Fatalf("%s%s: %v", h.Name, target, err)
	}
	return packed, body
}

func TestTheRealShapedWebHasRealProportions(t *testing.T) {
	web := New().GenerateReal(RealSpec{Hosts: 10_000})
	href := regexp.MustCompile(`<a href="https://([^/]+)/`)
	samples := map[string][]int{}
	for i, h := range web.Hosts[:200] {
		if !h.HasPages() {
			continue
		}
		packed, body := get(t, h, fmt.Sprint("/story/", 1+i%50))
		own, all, hosts := 0, 0, map[string]bool{}
		menus, _, _ := bytes.Cut(body, []byte("<p>"))
		for _, match := range href.FindAllSubmatch(menus, -1) {
			all++
			if host := string(match[1]); host == h.canonicalName() {
				own++
			} else {
				hosts[host] = true
			}
		}
		for name, value := range map[string]int{"own links": own, "other links": all - own, "other hosts": len(hosts), "bytes": len(body), "packed bytes": packed} {
			samples[name] = append(samples[name], value)
		}
	}
	for name, want := range map[string]int{"own links": 59, "other links": 18, "other hosts": 12, "bytes": 117_000, "packed bytes": 24_400} {
		median := slices.Sorted(slices.Values(samples[name]))[len(samples[name])/2]
		if median < want*4/5 || median > want*5/4 {
			t.Errorf("the median page has %d %s, and a real one %d", median, name, want)
		}
	}

	sitemaps := 0
	for _, target := range []string{"/index/0", "/index/1"} {
		_, body := get(t, web.Hosts[giantRank-1], target)
		sitemaps += bytes.Count(body, []byte("<loc>"))
	}
	if sitemaps < 79_000 || sitemaps > 80_000 {
		t.Errorf("the giant announces %d sitemaps", sitemaps)
	}
	dead := slices.DeleteFunc(slices.Clone(web.Hosts[9000:]), func(h *RealHost) bool { return h.Kind < Unregistered })
	if len(dead) < 200 {
		t.Errorf("only %d of the last 1000 hosts are dead", len(dead))
	}
}
