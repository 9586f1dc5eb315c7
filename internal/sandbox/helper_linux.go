package sandbox

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// A restriction binds a process for good, so inquest runs itself twice more: as a supervisor, which stays outside
// the restrictions and outlives the command, and as a launcher, which takes them on and becomes the command.
const (
	self           = "/proc/self/exe"
	supervisorName = "inquest-sandbox"
	launcherName   = "inquest-sandbox-launch"
	complaintFD    = 3 // where either says why it could not start the command
	ordersFD       = 4
)

// orders tell a helper what to do.
type orders struct {
	Kind Kind
	Job
	Sockets []string // the machine's, by their real paths
}

// write puts the orders in a file that has no name. They may be too long for an argument.
func (o orders) write() (*os.File, error) {
	fd, err := unix.MemfdCreate("orders", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, os.NewSyscallError("memfd_create", err)
	}
	file := os.NewFile(uintptr(fd), "orders")
	if err := json.NewEncoder(file).Encode(o); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

//nolint:gochecknoinits,forbidigo // every program that links the package must serve as its helper, on its first thread
func init() {
	if len(os.Args) != 1 || os.Args[0] != supervisorName && os.Args[0] != launcherName {
		return
	}
	var o orders
	written := os.NewFile(ordersFD, "orders")
	code, err := 1, json.NewDecoder(io.NewSectionReader(written, 0, math.MaxInt64)).Decode(&o)
	if err == nil && os.Args[0] == supervisorName {
		code, err = supervise(o)
	} else if err == nil {
		err = launch(o)
	}
	if err != nil {
		fmt.Fprint(os.NewFile(complaintFD, "complaints"), err)
	}
	runtime.KeepAlive(written) // open until the launcher has it
	os.Exit(code)
}

// supervise runs the launcher and gives its exit code, once no descendant is left.
func supervise(o orders) (int, error) {
	if o.Kind == Namespaces {
		if err := errors.Join(enterRoot(o), raiseLoopback()); err != nil {
			return 1, err
		}
	}
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		return 1, fmt.Errorf("adopting orphans: %w", err)
	}
	null, err := os.Open(os.DevNull)
	if err != nil {
		return 1, err
	}
	defer null.Close()
	command, err := syscall.ForkExec(self, []string{launcherName}, &syscall.ProcAttr{
		Files: []uintptr{null.Fd(), 1, 2, complaintFD, ordersFD}, Sys: &syscall.SysProcAttr{Setsid: true},
	})
	if err != nil {
		return 1, fmt.Errorf("starting the launcher: %w", err)
	}
	_ = unix.Close(complaintFD) // the launcher has its own
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin) // any end of the input is the order to stop
		_ = unix.Kill(command, unix.SIGKILL) // it may be gone already
	}()
	return reap(command), nil
}

// reap waits for the command. Then it kills its children until there are none, as each death hands it the next orphans.
func reap(command int) (code int) {
	for ended := false; ; {
		var status unix.WaitStatus
		switch pid, err := unix.Wait4(-1, &status, unix.WALL, nil); {
		case errors.Is(err, unix.ECHILD):
			return code
		case pid == command && status.Signaled():
			ended, code = true, 128+int(status.Signal())
		case pid == command:
			ended, code = true, status.ExitStatus()
		}
		if ended {
			killChildren()
		}
	}
}

// killChildren takes each child's process group with it. None is in the supervisor's own, which is in another session.
func killChildren() {
	parent := fmt.Appendf(nil, "\nPPid:\t%d\n", os.Getpid())
	files, _ := filepath.Glob("/proc/[0-9]*/status") // the pattern is sound
	for _, file := range files {
		status, _ := os.ReadFile(file) // a process that is gone is nobody's child
		if pid, err := strconv.Atoi(filepath.Base(filepath.Dir(file))); err == nil && bytes.Contains(status, parent) {
			if group, err := unix.Getpgid(pid); err == nil && group > 1 && group != unix.Getpgrp() {
				_ = unix.Kill(-group, unix.SIGKILL)
			}
			_ = unix.Kill(pid, unix.SIGKILL)
		}
	}
}

// launch returns only if it fails.
func launch(o orders) error {
	if err := os.Chdir(o.Dir); err != nil {
		return err
	}
	if err := restrict(o); err != nil {
		return err
	}
	// Besides the helpers' own files, this closes whatever the user's shell left open.
	if err := unix.CloseRange(complaintFD, ^uint(0)>>1, unix.CLOSE_RANGE_CLOEXEC); err != nil {
		return fmt.Errorf("closing files: %w", err)
	}
	args := onPath(o.Args)
	return fmt.Errorf("starting %s: %w", args[0], syscall.Exec(args[0], args, o.Env))
}
