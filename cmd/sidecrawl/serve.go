package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sidecrawl/sidecrawl/internal/inspect/dashboard"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
)

func serveCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "serve DIR",
		Short: "Serve a crawl's dashboard, JSON API and Prometheus metrics",
		Long:  "Serve a crawl's dashboard until Ctrl-C. The crawl may be running, and may stop and start meanwhile.",
		Args:  cobra.ExactArgs(1),
	}
	access := accessFlags(command, "127.0.0.1:8080")
	command.RunE = func(command *cobra.Command, args []string) error {
		dir := folder.Dir(args[0])
		if err := dir.Check(); err != nil {
			return err
		}
		serve, err := openDashboard(command.Context(), command.OutOrStdout(), dir, *access)
		if err != nil {
			return err
		}
		return serve(command.Context())
	}
	return command
}

// accessFlags gives a command that can serve the dashboard its flags.
func accessFlags(command *cobra.Command, address string) *dashboard.Access {
	flags, access := command.Flags(), new(dashboard.Access)
	flags.StringVar(&access.Address, "listen", address, "serve the dashboard at this address, or at this port on loopback")
	flags.StringVar(&access.Token, "token", "", "the dashboard's password, needed at any address but loopback (default $SIDECRAWL_TOKEN)")
	flags.StringArrayVar(&access.Hosts, "allow-host", nil, "another name that the dashboard is reached by; repeat it for more")
	return access
}

// openDashboard takes the address at once, so that a wrong one fails before anything else starts.
func openDashboard(ctx context.Context, out io.Writer, dir folder.Dir, access dashboard.Access) (serve func(context.Context) error, err error) {
	access.Token = strings.TrimSpace(cmp.Or(access.Token, os.Getenv("SIDECRAWL_TOKEN")))
	listener, err := access.Listen(ctx)
	if errors.Is(err, dashboard.ErrAccess) {
		return nil, usageError{err}
	} else if err != nil {
		return nil, fmt.Errorf("%w\nChoose another address with --listen", err)
	}
	fmt.Fprintf(out, "The dashboard is at http://%s/\n", strings.Replace(listener.Addr().String(), "[::]", "localhost", 1))
	return func(ctx context.Context) error { return dashboard.New(dir, access).Serve(ctx, listener) }, nil
}
