version: "2"

linters:
  default: standard
  enable: [bodyclose, containedctx, depguard, errorlint, gocritic, misspell, nolintlint, revive, unconvert, unparam, usetesting]
  settings:
    errcheck:
      # A failed write to a buffered writer or a terminal shows when it is flushed, or has nowhere to be told.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    gocritic:
      enabled-checks: [initClause]
    misspell:
      ignore-rules: [mis]
    depguard:
      rules: # each layer is denied the ones above it; tests may import anything
        crawl:
          files: ["**/internal/crawl/**", "!$test"]
          deny: [
            &simweb { pkg: github.com/sidecrawl/sidecrawl/internal/simweb, desc: imports run downwards },
            &testing { pkg: github.com/sidecrawl/sidecrawl/internal/testing, desc: imports run downwards },
          ]
        cluster:
          files: ["**/internal/cluster/**", "!$test"]
          deny: [
            *simweb, *testing,
            &crawl { pkg: github.com/sidecrawl/sidecrawl/internal/crawl, desc: imports run downwards },
          ]
        inspect:
          files: ["**/internal/inspect/**", "!$test"]
          deny: [
            *simweb, *testing, *crawl,
            &cluster { pkg: github.com/sidecrawl/sidecrawl/internal/cluster, desc: imports run downwards },
          ]
        links:
          files: ["**/internal/links/**", "!$test"]
          deny: [
            *simweb, *testing, *crawl, *cluster,
            &inspect { pkg: github.com/sidecrawl/sidecrawl/internal/inspect, desc: imports run downwards },
          ]
        ledger:
          files: ["**/internal/ledger/**", "!$test"]
          deny: [
            *simweb, *testing, *crawl, *cluster, *inspect,
            &links { pkg: github.com/sidecrawl/sidecrawl/internal/links, desc: imports run downwards },
          ]
        schedule:
          files: ["**/internal/schedule/**", "!$test"]
          deny: [
            *simweb, *testing, *crawl, *cluster, *inspect, *links,
            &ledger { pkg: github.com/sidecrawl/sidecrawl/internal/ledger, desc: imports run downwards },
          ]
        filter:
          files: ["**/internal/filter/**", "!$test"]
          deny: [
            *simweb, *testing, *crawl, *cluster, *inspect, *links, *ledger,
            &schedule { pkg: github.com/sidecrawl/sidecrawl/internal/schedule, desc: imports run downwards },
          ]
        stages:
          files: ["**/frontier/*.go", "**/fetcher/*.go", "**/graph/*.go", "!$test"]
          deny: [
            *simweb, *testing, *crawl, *cluster, *inspect, *links, *ledger, *schedule,
            &filter { pkg: github.com/sidecrawl/sidecrawl/internal/filter, desc: imports run downwards },
            &frontier { pkg: github.com/sidecrawl/sidecrawl/frontier, desc: imports run downwards },
            &fetcher { pkg: github.com/sidecrawl/sidecrawl/fetcher, desc: imports run downwards },
            &graph { pkg: github.com/sidecrawl/sidecrawl/graph, desc: imports run downwards },
          ]
        commoncrawl:
          files: ["**/internal/commoncrawl/**", "!$test"]
          deny: [
            *simweb, *testing, *crawl, *cluster, *inspect, *links, *ledger, *schedule, *filter, *frontier, *fetcher, *graph,
          ]
        archive:
          files: ["**/internal/archive/**", "!$test"]
          deny: [
            *simweb, *testing, *crawl, *cluster, *inspect, *links, *ledger, *schedule, *filter, *frontier, *fetcher, *graph,
            &commoncrawl { pkg: github.com/sidecrawl/sidecrawl/internal/commoncrawl, desc: imports run downwards },
          ]
        state:
          files: ["**/internal/state/**", "!$test"]
          deny: [
            *simweb, *testing, *crawl, *cluster, *inspect, *links, *ledger, *schedule, *filter, *frontier, *fetcher, *graph, *commoncrawl,
            &archive { pkg: github.com/sidecrawl/sidecrawl/internal/archive, desc: imports run downwards },
          ]
        config:
          files: ["**/config/*.go", "!$test"]
          deny: [
            *simweb, *testing, *crawl, *cluster, *inspect, *links, *ledger, *schedule, *filter, *frontier, *fetcher, *graph, *commoncrawl, *archive,
            &state { pkg: github.com/sidecrawl/sidecrawl/internal/state, desc: imports run downwards },
          ]
        base:
          files: ["**/internal/base/**", "!$test"]
          deny: [
            *simweb, *testing, *crawl, *cluster, *inspect, *links, *ledger, *schedule, *filter, *frontier, *fetcher, *graph, *commoncrawl, *archive, *state,
            &config { pkg: github.com/sidecrawl/sidecrawl/config, desc: imports run downwards },
          ]
        parser:
          files: ["**/parser/**", "**/internal/htmlscan/**", "!$test"]
          deny: [
            *simweb, *testing, *crawl, *cluster, *inspect, *links, *ledger, *schedule, *filter, *frontier, *fetcher, *graph, *commoncrawl, *archive, *state, *config,
            &base { pkg: github.com/sidecrawl/sidecrawl/internal/base, desc: imports run downwards },
          ]
        shipped:
          files: ["$all"]
          deny: [{ pkg: github.com/nats-io/nats-server, desc: the server stays out of the binary; tests run it as a Go tool }]
  exclusions:
    rules:
      - linters: [errcheck] # files that were written are closed, and checked, without defer
        source: '^\s*defer .*(Close|Remove|RemoveAll)\('

formatters:
  enable: [goimports]
  settings:
    goimports:
      local-prefixes: [github.com/sidecrawl/sidecrawl]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
