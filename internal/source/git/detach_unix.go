//go:build !windows

package git

import (
	"os/exec"
	"syscall"
)

// detach keeps the terminal's Ctrl-C from reaching cmd.
func detach(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }
