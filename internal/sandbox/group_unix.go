//go:build unix

package sandbox

import (
	"context"
	"os/exec"
	"syscall"
)

// Shell gives the arguments that run a line as the user would type it.
func Shell(line string) []string { return []string{"/bin/sh", "-c", line} }

// onPath has the shell find the program, so that it is the job's PATH that counts.
func onPath(args []string) []string { return append(Shell(`exec "$0" "$@"`), args...) }

// grouped prepares a command in a process group of its own, which end kills.
func grouped(ctx context.Context, job Job) (cmd *exec.Cmd, end func()) {
	args := onPath(job.Args)
	cmd = exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd, func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) } // the group may be gone already
}
