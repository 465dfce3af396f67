version: "2"

linters:
  default: standard
  enable: [bodyclose, containedctx, depguard, errorlint, gocritic, misspell, nolintlint, revive, unconvert, unparam, usetesting]
  settings:
    errcheck:
      # A failed write to a buffered writer or a terminal shows when it is flushed, or has nowhere to be told.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    misspell:
      ignore-rules: [mis]
    depguard:
      rules: # imports run one way, towards parser
        parser:
          files: ["**/parser/*.go", "!$test"]
          deny: [{ pkg: github.com/sidecrawl/sidecrawl, desc: parser imports nothing of ours }]
        stages:
          files: ["**/config/*.go", "**/fetcher/*.go", "**/frontier/*.go", "**/graph/*.go", "!$test"]
          deny:
            - { pkg: github.com/sidecrawl/sidecrawl/fetcher, desc: stages do not know each other }
            - { pkg: github.com/sidecrawl/sidecrawl/frontier, desc: stages do not know each other }
            - { pkg: github.com/sidecrawl/sidecrawl/internal/ledger, desc: stages do not know the crawl }
            - { pkg: github.com/sidecrawl/sidecrawl/internal/crawl, desc: stages do not know the crawl }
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
