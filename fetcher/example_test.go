package fetcher_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"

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
