package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/sidecrawl/sidecrawl/config"
)

func initCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init [FILE]",
		Short: "Write a commented config, crawl.toml by default",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			path := append(args, defaultConfig)[0]
			file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
			if errors.Is(err, fs.ErrExist) {
				return fmt.Errorf("%s exists and was left as it is; name another file", path)
			}
			if err != nil {
				return err
			}
			_, err = file.WriteString(config.Template())
			if err := errors.Join(err, file.Close()); err != nil {
				return err
			}
			fmt.Fprintf(command.OutOrStdout(), "Wrote %s. Set contact and top in it, then run: sidecrawl crawl %[1]s\n", path)
			fmt.Fprintln(command.OutOrStdout(), "Its budgets, max_pages and max_duration, end that first run within minutes. Raise them to go on.")
			return nil
		},
	}
}
