package git

import (
	"os/exec"
	"syscall"
)

// detach keeps the console's Ctrl-C from reaching cmd.
func detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}
