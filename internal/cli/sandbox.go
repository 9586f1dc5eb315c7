package cli

import (
	"context"
	"errors"
	"fmt"

	"inquest/internal/sandbox"
)

// sandbox finds the sandbox for a repository's tests. Where there is none, the user must agree, unless a flag says that they have.
func (a *app) sandbox(ctx context.Context, agreed bool) (sandbox.Sandbox, error) {
	box := sandbox.Find(ctx)
	switch {
	case ctx.Err() != nil:
		return box, context.Cause(ctx)
	case box.Kind == sandbox.Namespaces:
		return box, nil
	case box.Kind == sandbox.Landlock:
		fmt.Fprintf(a.stderr, "The sandbox is Landlock alone: %s.\n", box.Lacks)
		return box, nil
	}
	fmt.Fprintf(a.stderr, "There is no sandbox: %s. The repository's tests, and code that a model writes, would run with all your rights.\n", box.Lacks)
	if agreed {
		return box, nil
	}
	if !isTerminal(a.stdin) || !isTerminal(a.stderr) {
		return box, errors.New("running code with no sandbox needs your agreement; use a terminal, or give --unconfined")
	}
	answer, err := a.choose(ctx, "Run them? [y/N] ", "no", "yes")
	if err = ignoreEOF(err); err == nil && answer != "yes" {
		err = errors.New("nothing was run")
	}
	return box, err
}

func (c *checkup) sandbox(ctx context.Context) {
	switch box := sandbox.Find(ctx); box.Kind {
	case sandbox.Namespaces:
		c.found("sandbox", "namespaces, for `fix` and `--prove`")
	case sandbox.Landlock:
		c.warn("sandbox", "Landlock alone: "+box.Lacks)
	case sandbox.None:
		c.warn("sandbox", "none, so `fix` and `--prove` ask before they run code: "+box.Lacks)
	}
}
