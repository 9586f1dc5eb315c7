package cli

import (
	"context"
	"errors"
	"fmt"

	"inquest/internal/sandbox"
)

// sandbox finds the sandbox for a repository's tests. agreed says that a flag allows them to run without one.
func (a *app) sandbox(ctx context.Context, agreed bool) (sandbox.Sandbox, error) {
	box := sandbox.Find(ctx)
	return box, a.accept(ctx, box, agreed)
}

// accept tells the user of anything less than the full sandbox, and gets their agreement if there is none.
func (a *app) accept(ctx context.Context, box sandbox.Sandbox, agreed bool) error {
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case box.Kind == sandbox.Namespaces:
		return nil
	case box.Kind == sandbox.Landlock:
		fmt.Fprintf(a.stderr, "The sandbox is Landlock alone: %s.\n", box.Lacks)
		return nil
	}
	fmt.Fprintf(a.stderr, "There is no sandbox: %s. The repository's tests, and code that a model writes, would run with all your rights.\n", box.Lacks)
	if agreed {
		return nil
	}
	if !isTerminal(a.stdin) || !isTerminal(a.stderr) {
		return errors.New("running code with no sandbox needs your agreement; use a terminal, or give --unconfined")
	}
	answer, err := a.choose(ctx, "Run them? [y/N] ", "no", "yes")
	if err = ignoreEOF(err); err == nil && answer != "yes" {
		err = errors.New("nothing was run")
	}
	return err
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
