package scope

import (
	"net/netip"
	"testing"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
	"github.com/sidecrawl/sidecrawl/parser"
)

func TestLinksThatActAreRefused(t *testing.T) {
	s := testkit.Must(New(config.Scope{Within: "anywhere"}))
	for target, want := range map[parser.URL]string{
		"/?add-to-cart=304":                       "add-to-cart",
		"/account?action=logout&_wpnonce=0fa3e1":  "action=logout",
		"/basket?remove_item=7&_wpnonce=c44d20":   "remove_item",
		"/edit.php?action=delete&_wpnonce=9be071": "action=delete",
		"/?like=7&_wpnonce=1":                     "_wpnonce",
		"/index.php?task=user.Logout":             "task=user.Logout",
		"/cart/add?id=1":                          "/cart/add",
		"/tips/delete-old-photos":                 "",
		"/?action=show":                           "",
		"/search?q=delete&action=deleted-scenes":  "",
	} {
		u := "https://a.example" + target
		for _, role := range []Role{Linked, Embedded, Listing} {
			if got := s.Check(u, role, netip.Addr{}); got.Detail != want || (got.Rule == "action") != (want != "") {
				t.Errorf("%s in role %d: %+v", target, role, got)
			}
		}
		if got := s.Check(u, Seed, netip.Addr{}); got.Rule != "" {
			t.Errorf("the seed %s: %+v", target, got)
		}
	}
}
