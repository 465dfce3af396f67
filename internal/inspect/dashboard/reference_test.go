package dashboard_test

import (
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	"github.com/sidecrawl/sidecrawl/internal/inspect/dashboard"
	"github.com/sidecrawl/sidecrawl/internal/testing/crawltest"
	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
)

func TestReferenceIsComplete(t *testing.T) {
	text, err := os.ReadFile(filepath.Join(testkit.Root(t), "docs", "output.md"))
	if err != nil {
		t.Fatal(err)
	}
	expect := func(kind, name string) {
		if !strings.Contains(string(text), "`"+name+"`") {
			t.Errorf("docs/output.md lacks the %s %s", kind, name)
		}
	}
	// The other answers are those of commands, and are documented with them.
	for _, answer := range []reflect.Type{
		reflect.TypeFor[api.HostTable](), reflect.TypeFor[api.Host](), reflect.TypeFor[api.Throughput](), reflect.TypeFor[api.Point](),
		reflect.TypeFor[api.Graph](), reflect.TypeFor[api.Node](), reflect.TypeFor[api.Command](), reflect.TypeFor[api.Outcome](),
		reflect.TypeFor[api.Window](), reflect.TypeFor[api.HostDetail](), reflect.TypeFor[api.HostURL](), reflect.TypeFor[api.Failure](),
		reflect.TypeFor[dashboard.Requests](), reflect.TypeFor[dashboard.Stored](),
	} {
		for field := range answer.Fields() {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); field.IsExported() && !field.Anonymous {
				expect("field", name)
			}
		}
	}
	synctest.Test(t, func(t *testing.T) {
		c := crawltest.New(t, "https://hostile.test/", "dead.test")
		addQuietSites(c.Web)
		c.Config.Focus.Keywords = []string{"deep"}
		c.Run()
		handler := dashboard.New(c.Dir(), dashboard.Access{})
		_, exposed := send(handler, "GET /metrics", "")
		metrics := regexp.MustCompile(`# TYPE sidecrawl_(\w+)`).FindAllStringSubmatch(exposed, -1)
		routes := regexp.MustCompile("`((?:GET|POST) /api/\\w+)`").FindAllStringSubmatch(string(text), -1)
		if len(metrics) == 0 || len(routes) == 0 {
			t.Fatalf("%d metrics and %d routes", len(metrics), len(routes))
		}
		for _, metric := range metrics {
			expect("metric", metric[1])
		}
		for _, route := range routes {
			if code, _ := send(handler, route[1], ""); code != 200 && code != 400 {
				t.Errorf("%s is documented, and answers %d", route[1], code)
			}
		}
	})
}
