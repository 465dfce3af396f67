# make dist writes an archive for each platform, and their checksums, to dist/. It needs tar and zip.
# make dist-check then runs the demo, outside the checkout, from this machine's archive
# and from go install in a fresh clone.
PLATFORMS ?= linux-amd64 linux-arm64 darwin-amd64 darwin-arm64 windows-amd64
VERSION := $(shell sed -n 's/^const Number = "\(.*\)"/\1/p' internal/base/version/version.go)
SHA256 := $(if $(shell command -v sha256sum),sha256sum,shasum -a 256)

.PHONY: dist dist-check

dist:
	rm -rf dist
	$(MAKE) $(addprefix archive-,$(PLATFORMS))
	cd dist && $(SHA256) sidecrawl-* > SHA256SUMS

archive-%: name = sidecrawl-$(VERSION)-$*
archive-%: go = CGO_ENABLED=0 GOOS=$(word 1,$(subst -, ,$*)) GOARCH=$(word 2,$(subst -, ,$*)) go
archive-%:
	mkdir -p dist/$(name)
	$(go) build -trimpath -ldflags '-s -w' -o dist/$(name)/ ./cmd/sidecrawl
	cp -R LICENSE README.md docs dist/$(name)/
	{ echo "Go $$(go env GOROOT)"; $(go) list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/sidecrawl; } | sort -u | \
		while read -r module dir; do \
			printf '\n==== %s ====\n\n' "$$module"; \
			find "$$dir" -maxdepth 1 -type f \( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' \) -exec cat {} +; \
		done > dist/$(name)/THIRD-PARTY.txt
	cd dist && $(if $(findstring windows,$*),zip -qr $(name).zip,tar -czf $(name).tar.gz) $(name) && rm -r $(name)

dist-check: name = sidecrawl-$(VERSION)-$(shell go env GOHOSTOS)-$(shell go env GOHOSTARCH)
dist-check:
	cd dist && $(SHA256) -c SHA256SUMS
	set -e; work=$$(mktemp -d); trap 'rm -rf "$$work"' EXIT; cd "$$work"; \
	tar -xzf "$(CURDIR)/dist/$(name).tar.gz"; \
	git clone -q "$(CURDIR)" clone; \
	(cd clone && GOBIN="$$work/installed" go install ./cmd/sidecrawl); \
	rm -rf clone; \
	for from in $(name) installed; do \
		$$from/sidecrawl version; \
		$$from/sidecrawl demo --out $$from-demo; \
		$$from/sidecrawl verify $$from-demo; \
	done
