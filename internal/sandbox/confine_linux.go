package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

// The versions of Landlock that first guard truncation (Linux 6.2) and signals (6.12).
const (
	abiTruncate = 3
	abiSignals  = 6
)

// Find gives the strongest sandbox that works here. It tries each, since no setting tells the whole truth.
func Find(ctx context.Context) Sandbox {
	refusal := Sandbox{Kind: Namespaces}.try(ctx)
	if refusal == nil {
		return Sandbox{Kind: Namespaces}
	}
	why := fmt.Sprintf("user namespaces do not work here (%v)", refusal)
	abi, _ := ll.LandlockGetABIVersion() // 0 or less without Landlock
	if abi < abiTruncate {
		return Sandbox{None, why + ", and the kernel lacks the Landlock of Linux 6.2"}
	}
	s := Sandbox{Landlock, why + ", so tests cannot listen on loopback, and they can read your processes' command lines and change the modes and times of your files"}
	if abi < abiSignals {
		s.Lacks += " and signal your processes"
	}
	if err := s.try(ctx); err != nil {
		return Sandbox{None, fmt.Sprintf("%s, nor does Landlock (%v)", why, err)}
	}
	return s
}

func (s Sandbox) try(ctx context.Context) error {
	result, err := s.Run(ctx, Job{Args: Shell(":"), Dir: "/", Readable: system(), Limit: time.Minute})
	if cause := errors.Unwrap(err); cause != nil {
		return cause
	} else if err == nil && result.Code != 0 {
		return fmt.Errorf("status %d: %s", result.Code, strings.TrimSpace(result.Output))
	}
	return err
}

// runConfined starts the supervisor. It ends everything once its input closes, as it does however inquest ends.
func (s Sandbox) runConfined(ctx context.Context, job Job, output *bounded) (*os.ProcessState, error) {
	written, err := orders{s.Kind, job, boundSockets()}.write()
	if err != nil {
		return nil, err
	}
	defer written.Close()
	complaints, complain, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer complaints.Close()
	defer complain.Close()

	cmd := exec.CommandContext(ctx, self)
	cmd.Args, cmd.Env, cmd.Dir = []string{supervisorName}, []string{}, "/"
	cmd.Stdout, cmd.Stderr, cmd.ExtraFiles, cmd.SysProcAttr = output, output, []*os.File{complain, written}, s.attributes()
	lifeline, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	cmd.Cancel, cmd.WaitDelay = lifeline.Close, grace
	if err := errors.Join(cmd.Start(), complain.Close()); err != nil {
		return nil, err
	}
	if complaint, _ := io.ReadAll(complaints); len(complaint) > 0 { // the pipe closes as the command starts
		_ = cmd.Wait() // it has said why it failed
		return nil, errors.New(string(complaint))
	}
	state, err := wait(cmd)
	outOfTime := s.Kind == Namespaces && ctx.Err() != nil // and killed after its grace, with every process in its namespace
	if err == nil && !state.Exited() && !outOfTime {
		return nil, fmt.Errorf("the sandbox's supervisor was ended (%s), so some of the command's processes may be left", state)
	}
	return state, err
}

// attributes leave the terminal behind. In the namespaces the user stays who they are.
func (s Sandbox) attributes() *syscall.SysProcAttr {
	if s.Kind != Namespaces {
		return &syscall.SysProcAttr{Setsid: true}
	}
	same := func(id int) []syscall.SysProcIDMap {
		return []syscall.SysProcIDMap{{ContainerID: id, HostID: id, Size: 1}}
	}
	return &syscall.SysProcAttr{
		Setsid:      true,
		Cloneflags:  unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWNET | unix.CLONE_NEWPID | unix.CLONE_NEWIPC,
		UidMappings: same(os.Geteuid()),
		GidMappings: same(os.Getegid()),
		AmbientCaps: []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN},
	}
}
