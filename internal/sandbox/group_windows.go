package sandbox

import (
	"context"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// Shell gives the arguments that run a line as the user would type it.
func Shell(line string) []string { return []string{"cmd", "/C", line} }

// onPath finds the program on the job's PATH. One that is not there ends as it would in a Unix shell.
func onPath(job Job) []string {
	for _, variable := range job.Env {
		if dirs, ok := strings.CutPrefix(variable, "PATH="); ok {
			for _, dir := range filepath.SplitList(dirs) {
				if program, err := exec.LookPath(filepath.Join(dir, job.Args[0])); err == nil {
					return append([]string{program}, job.Args[1:]...)
				}
			}
		}
	}
	return Shell("exit 127")
}

// grouped prepares a command whose descendants end with it when it is cancelled.
func grouped(ctx context.Context, job Job) (cmd *exec.Cmd, end func()) {
	args, attributes := job.Args, &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
	switch line := args[len(args)-1]; {
	case !slices.Equal(args, Shell(line)):
		args = onPath(job)
	case line == "true": // which cmd lacks
		args = Shell("exit 0")
	default: // cmd does not undo the usual escapes
		attributes.CmdLine = `cmd /S /C "` + line + `"`
	}
	cmd = exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.SysProcAttr = attributes
	cmd.Cancel = func() error { return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run() }
	return cmd, func() {}
}
