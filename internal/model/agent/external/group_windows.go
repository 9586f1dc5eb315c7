package external

import (
	"os/exec"
	"strconv"
	"syscall"
)

// inGroup keeps the console's Ctrl-C from cmd, and makes cancelling end its children too.
// Once cmd has exited nothing leads to them, so end can do no more.
func inGroup(cmd *exec.Cmd) (end func()) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
	cmd.Cancel = func() error { return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run() }
	return func() {}
}
