package dashboard_test

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/sidecrawl/sidecrawl/internal/inspect/dashboard"
	"github.com/sidecrawl/sidecrawl/internal/testing/crawltest"
)

// send takes headers as name, value, name, value.
func send(handler http.Handler, line, body string, headers ...string) (code int, answer string) {
	method, target, _ := strings.Cut(line, " ")
	r, w := httptest.NewRequest(method, "http://127.0.0.1:8080"+target, strings.NewReader(body)), httptest.NewRecorder()
	for ; len(headers) > 0; headers = headers[2:] {
		r.Header.Set(headers[0], headers[1])
		if headers[0] == "Host" {
			r.Host = headers[1]
		}
	}
	handler.ServeHTTP(w, r)
	text, _ := io.ReadAll(w.Body)
	return w.Code, string(text)
}

func TestRoutes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := crawltest.New(t, "https://hostile.test/")
		addQuietSites(c.Web)
		c.Run()
		handler := dashboard.New(c.Dir(), dashboard.Access{})
		expect := func(line, body string, code int, part string) {
			t.Helper()
			if got, answer := send(handler, line, body); got != code || !strings.Contains(answer, part) || strings.Contains(answer, "<img") {
				t.Errorf("%s: %d %s\nwant %d with %s", line, got, answer, code, part)
			}
		}
		expect("GET /", "", 200, "<title>out")
		expect("GET /api/status", "", 200, `"state":"finished"`)
		expect("GET /api/throughput", "", 200, `"recent":false`)
		expect("GET /api/graph", "", 200, `{"ranked":true,"nodes":[{"host":"quiet.test","in_degree":1,"out_degree":0},{"host":"hostile.test","in_degree":0,"out_degree":1}],"edges":[[1,0]]}`)
		expect("GET /api/hosts?q=https://HOSTILE.test/x", "", 200, `"matched":1,`)
		expect("GET /api/hosts?sort=host&limit=1", "", 200, `"matched":2,"examined":2,"hosts":[{"host":"hostile.test"`)
		expect("GET /api/hosts?sort=colour", "", 400, `"error":"cannot sort`)
		expect("GET /api/hosts?limit=-1", "", 400, "limit must be")
		expect("GET /api/why?url=quiet.test/secret", "", 200, `"rule":"robots"`)
		expect("GET /api/why", "", 400, "error")
		expect("GET /api/backlinks?target=quiet.test", "", 200, `"source":"https://hostile.test/"`)
		expect("GET /panel/backlinks?target=quiet.test", "", 200, hostile)
		expect("GET /panel/why?url=quiet.test/secret", "", 200, hostile)
		expect("GET /panel/why?url=%3Cimg%3E", "", 400, "&lt;img&gt;")
		expect("GET /metrics", "", 200, "\nsidecrawl_requests_total 3\n")
		expect("GET /metrics", "", 200, "\nsidecrawl_skipped_total{rule=\"robots\"} 1\n")
		expect("GET /api/control", "", 405, "")
		expect("POST /api/control", `{"action":"block","target":"a.test"}`, 400, "unknown field")
		expect("POST /api/control", `{"action":"slow","targets":["a.test"]}`, 400, "delay")
		expect("POST /api/control", `{"action":"stop"}`, 409, "no crawl is running")
		expect("POST /api/control", `{"action":"block","targets":["/<img>"]}`, 200, `"running":false`)
		expect("GET /panel/steering", "", 200, "/&lt;img&gt;")

		if err := os.RemoveAll(c.Dir().Graph()); err != nil {
			t.Fatal(err)
		}
		expect("GET /api/graph", "", 200, `{"ranked":false,"nodes":[{"host":"quiet.test","in_degree":1,`)
	})
}

func TestQualityIsShown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := crawltest.New(t, "https://hostile.test/", "http://first.test/", "http://second.test/")
		addQuietSites(c.Web)
		site := func(w http.ResponseWriter, r *http.Request) {
			fmt.Fprint(w, "<html><p>")
			for i := range 60 {
				fmt.Fprintf(w, "owls%x ", sha256.Sum256(fmt.Append(nil, r.URL.Path, i)))
			}
			for i := 0; i < 12 && r.URL.Path == "/"; i++ {
				fmt.Fprintf(w, `<a href="/%d">owls</a> `, i)
			}
		}
		c.Web.Handle("first.test", site)
		c.Web.Handle("second.test", site)
		c.Config.Focus.Keywords = []string{"owls"}
		c.Run()
		handler := dashboard.New(c.Dir(), dashboard.Access{})
		for target, parts := range map[string][]string{
			"/panel/findings":             {">https://hostile.test/a/b/", `data-action="allow"`, ".test</a> <span class=\"soft\">copies"},
			"/panel/hosts":                {"<small>copies "},
			"/panel/status":               {"<dt>Harvest"},
			"/metrics":                    {"\nsidecrawl_harvest_ratio ", "\nsidecrawl_mirrors_total 1\n", "\nsidecrawl_traps_total 2\n"},
			"/panel/why?url=first.test/3": {"best-first order", "likely to be on the topic", "relevance ", "by sidecrawl refresh"},
			"/api/why?url=hostile.test/a/b/a/b/a/b/a/b/a/b/": {`"fate":"kept-out"`, `"rule":"trap"`},
		} {
			_, answer := send(handler, "GET "+target, "")
			for _, part := range parts {
				if !strings.Contains(answer, part) {
					t.Errorf("%s lacks %q:\n%s", target, part, answer)
				}
			}
		}
	})
}

func TestGuard(t *testing.T) {
	open := dashboard.New("none", dashboard.Access{Address: "8080"})
	locked := dashboard.New("none", dashboard.Access{Address: "crawler.test:8080", Token: "sesame", Hosts: []string{"Proxy.test"}})
	for _, c := range []struct {
		handler http.Handler
		line    string
		code    int
		headers []string
	}{
		{open, "GET /", 200, nil},
		{open, "GET /", 200, []string{"Host", "localhost:9999"}},
		{open, "GET /", 200, []string{"Host", "[::1]:8080"}},
		{open, "GET /", 200, []string{"Origin", "http://127.0.0.1:8080"}},
		{open, "GET /", 200, []string{"Sec-Fetch-Site", "cross-site"}},
		{open, "GET /", 403, []string{"Host", "other.test:8080"}},
		{open, "GET /", 403, []string{"Host", "localhost.other.test"}},
		{open, "GET /", 403, []string{"Host", ""}},
		{open, "GET /metrics", 403, []string{"Origin", "http://other.test"}},
		{open, "GET /api/status", 403, []string{"Sec-Fetch-Site", "cross-site"}},
		{open, "POST /api/control", 403, []string{"Origin", "http://127.0.0.1:3000"}},
		{open, "POST /panel/control", 403, []string{"Origin", "null"}},
		{locked, "GET /", 401, nil},
		{locked, "GET /metrics", 401, []string{"Authorization", "Bearer sesam"}},
		{locked, "GET /", 200, []string{"Authorization", "Bearer sesame", "Host", "crawler.test:8080"}},
		{locked, "GET /", 200, []string{"Authorization", "Basic bWU6c2VzYW1l", "Host", "proxy.test", "Origin", "https://proxy.test"}},
		{locked, "GET /", 403, []string{"Authorization", "Bearer sesame", "Host", "other.test"}},
	} {
		if code, _ := send(c.handler, c.line, "", c.headers...); code != c.code {
			t.Errorf("%s with %q: %d, want %d", c.line, c.headers, code, c.code)
		}
	}
}

func TestListenNeedsATokenBeyondLoopback(t *testing.T) {
	for _, address := range []string{":0", "0.0.0.0:0", "[::]:0", "192.0.2.1:0", "crawler.test:0", "localhost", "127.0.0.1:99999"} {
		if _, err := (dashboard.Access{Address: address}).Listen(t.Context()); !errors.Is(err, dashboard.ErrAccess) {
			t.Errorf("%s: %v", address, err)
		}
	}
	listener, err := dashboard.Access{Address: "0"}.Listen(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	if address := listener.Addr().String(); !strings.HasPrefix(address, "127.0.0.1:") {
		t.Errorf("a port alone gave %s", address)
	}
}
