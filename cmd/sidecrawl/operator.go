package main

import (
	"net/http"

	"github.com/spf13/cobra"

	"github.com/sidecrawl/sidecrawl/internal/api"
)

func operatorCommands() []*cobra.Command {
	return []*cobra.Command{statusCommand(), whyCommand(), controlCommand(), serveCommand()}
}

// asUsage makes a crawl's complaint about a question or a command wrong usage.
func asUsage(err error) error {
	if api.StatusCode(err) == http.StatusBadRequest {
		return usageError{err}
	}
	return err
}
