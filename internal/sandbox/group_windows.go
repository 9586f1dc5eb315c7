package sandbox

import (
	"context"
	"os/exec"
	"strconv"
)

// Shell gives the arguments that run a line as the user would type it.
func Shell(line string) []string { return []string{"cmd", "/C", line} }

// grouped prepares a command whose descendants end with it when it is cancelled.
func grouped(ctx context.Context, args []string) (cmd *exec.Cmd, end func()) {
	cmd = exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Cancel = func() error { return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run() }
	return cmd, func() {}
}
