BINARY := $(CURDIR)/bin/sidecrawl

# make test RACE=-race            needs a C compiler
# make bench SIZE=smoke|long      ONLY=Throughput picks benchmarks by name
RACE ?=
SIZE ?= usual
ONLY ?= .

.PHONY: build demo test lint bench docs clean

build:
	CGO_ENABLED=0 go build -o "$(BINARY)" ./cmd/sidecrawl

demo: build
	"$(BINARY)" demo

test: build
	SIDECRAWL_BINARY="$(BINARY)" go test $(RACE) ./...

lint:
	go vet ./...
	golangci-lint run

bench: build
	SIDECRAWL_BINARY="$(BINARY)" SIDECRAWL_BENCH=$(SIZE) go test -p 1 -run '^$$' -bench '$(ONLY)' -benchtime 1x -timeout 3h -v ./internal/bench/...
	SIDECRAWL_BENCH=$(SIZE) go test -count 1 -run '$(ONLY)' -timeout 1h -v ./internal/quality | awk '!/^ *(=== |--- PASS)/; /^FAIL/ { failed = 1 } END { exit failed }'

docs:
	go test ./cmd/sidecrawl -run Reference -update

clean:
	rm -rf bin dist sidecrawl-demo

include dist.mk
