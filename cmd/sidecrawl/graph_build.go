package main

import "github.com/spf13/cobra"

func graphBuildCommands() []*cobra.Command { return nil }
