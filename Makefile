BINARY := $(CURDIR)/bin/sidecrawl

# make test RACE=-race            needs a C compiler
# make bench SIZE=smoke|long      ONLY=Throughput picks benchmarks by name
RACE ?=
SIZE ?= usual
ONLY ?= .

# One setting for all but the race detector, so that they share what has been compiled.
export CGO_ENABLED := 0
# Without the checkout's path in them, builds are reproducible, and checkouts share that too.
export GOFLAGS := -trimpath $(GOFLAGS)

.PHONY: build demo test lint bench docs clean

build:
	go build -o "$(BINARY)" ./cmd/sidecrawl

demo: build
	"$(BINARY)" demo

test: build
	SIDECRAWL_BINARY="$(BINARY)" $(if $(RACE),CGO_ENABLED=1) go test -vet=off -timeout 20m $(RACE) ./...

lint:
	go vet ./...
	golangci-lint run

bench: build
	SIDECRAWL_BINARY="$(BINARY)" SIDECRAWL_BENCH=$(SIZE) go test -vet=off -p 1 -run '^$$' -bench '$(ONLY)' -benchtime 1x -timeout 3h -v ./internal/testing/bench/...
	SIDECRAWL_BENCH=$(SIZE) go test -vet=off -count 1 -run '$(ONLY)' -timeout 1h -v ./internal/testing/quality | awk '!/^ *(=== |--- PASS)/; /^FAIL/ { failed = 1 } END { exit failed }'

docs:
	go test ./cmd/sidecrawl -run Reference -update

clean:
	rm -rf bin dist sidecrawl-demo

include dist.mk
