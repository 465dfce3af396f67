package api

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
	"github.com/sidecrawl/sidecrawl/internal/state/store"
)

// Error is a failure that knows its HTTP status.
type Error struct {
	Code    int    `json:"-"`
	Message string `json:"error"`
}

func (e *Error) Error() string { return e.Message }

// BadRequest returns the complaint that a question or a command is itself wrong.
func BadRequest(format string, args ...any) error {
	return &Error{http.StatusBadRequest, fmt.Sprintf(format, args...)}
}

// StatusCode sorts a failure: 400 is the asker's mistake, and 503 passes by itself.
func StatusCode(err error) int {
	if known, ok := errors.AsType[*Error](err); ok {
		return known.Code
	}
	switch {
	case errors.Is(err, ledger.ErrBadControl):
		return http.StatusBadRequest
	case errors.Is(err, ErrEnded), errors.Is(err, store.ErrLocked), errors.Is(err, folder.ErrInUse):
		return http.StatusServiceUnavailable
	}
	return http.StatusInternalServerError
}
