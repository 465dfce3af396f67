package main

import "github.com/spf13/cobra"

func backlinksCommands() []*cobra.Command { return nil }
