package fetcher_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/netip"

	"github.com/sidecrawl/sidecrawl/fetcher"
	"github.com/sidecrawl/sidecrawl/parser"
)

func ExampleClient_Get() {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "hello") }))
	defer server.Close()

	client := fetcher.New(fetcher.Options{UserAgent: "mybot (+https://uni.example/bot)", AllowPrivate: true})
	defer client.Close()
	u, _ := parser.ParseURL(server.URL)
	exchange, err := client.Get(context.Background(), fetcher.Request{URL: u})
	defer exchange.Release()
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Printf("%.15s: %s\n", exchange.Response, exchange.Payload)
	// Output: HTTP/1.1 200 OK: hello
}

// A name that leads into a private network is refused before anything is dialled.
func ExampleClient_Resolve() {
	names := map[string]string{"www.uni.example": "192.0.2.1", "intranet.uni.example": "10.0.0.1"}
	client := fetcher.New(fetcher.Options{
		UserAgent: "mybot (+https://uni.example/bot)",
		Lookup: func(_ context.Context, host string) ([]netip.Addr, error) {
			return []netip.Addr{netip.MustParseAddr(names[host])}, nil
		},
	})
	defer client.Close()
	for _, host := range []string{"www.uni.example", "intranet.uni.example"} {
		addrs, err := client.Resolve(context.Background(), host)
		if failure, ok := errors.AsType[*fetcher.Error](err); ok {
			fmt.Println(host, failure.Cause)
		} else {
			fmt.Println(host, addrs)
		}
	}
	// Output:
	// www.uni.example [192.0.2.1]
	// intranet.uni.example private
}
