package cli

import "github.com/spf13/cobra"

// forgeCommands are the commands that talk to GitHub and GitLab.
func (a *app) forgeCommands() []*cobra.Command { return nil }
