// Inquest reviews a code change with a panel of independent AI reviewers, and reports only what survives a verifier.
package main

import (
	"os"

	"inquest/internal/cli"
)

func main() { os.Exit(cli.Main()) }
