//go:build !windows

package external

import (
	"os/exec"
	"syscall"
)

// inGroup gives cmd a process group of its own, away from the terminal. Cancelling asks the whole group to end,
// which lets an agent finish saving a renewed login, and end kills what is left of it.
func inGroup(cmd *exec.Cmd) (end func()) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	return func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) } // mostly nothing is left
}
