package visit

import (
	"net/http"

	"github.com/sidecrawl/sidecrawl/internal/base/wire"
	"github.com/sidecrawl/sidecrawl/internal/filter/scope"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

// wants returns the test of scope.types for the answer to v, or nil if any answer is read.
// A seed was asked for by name, and robots.txt and listings are the way to the pages.
func wants(v *journal.Visit, types scope.Types) wire.Wants {
	isLinked := v.Purpose == journal.Page && v.Hop > 0
	if len(types) == 0 || !isLinked && v.Purpose != journal.Asset {
		return nil
	}
	return func(status int, header http.Header) bool {
		declared := parser.Response{Header: header}.MediaType()
		if status != http.StatusOK || types.Keeps(v.URL, declared) {
			return true
		}
		v.Detail = "its type is not among scope.types"
		return false
	}
}
