package main

import "github.com/spf13/cobra"

func archiveCommands() []*cobra.Command {
	return []*cobra.Command{auditCommand(), showCommand(), verifyCommand(), packCommand()}
}
