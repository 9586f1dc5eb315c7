package sandbox

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"unsafe"

	"github.com/landlock-lsm/go-landlock/landlock"
	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

// restrict binds the calling thread, and so the program that it goes on to execute.
func restrict(o orders) error {
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return fmt.Errorf("giving up new privileges: %w", err)
	}
	if err := restrictFiles(o); err != nil {
		return fmt.Errorf("applying Landlock: %w", err)
	}
	var none [2]unix.CapUserData
	if err := unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &none[0]); err != nil {
		return fmt.Errorf("giving up capabilities: %w", err)
	}
	return restrictCalls(o.Kind)
}

// restrictFiles asks for all that this kernel's Landlock can do. Find has checked that it is enough.
func restrictFiles(o orders) error {
	writable := o.Writable
	if o.Kind == Namespaces {
		writable = slices.Concat(writable, private())
	}
	rules := []landlock.Rule{
		landlock.RODirs("/proc"), landlock.RWFiles(devices()...).IgnoreIfMissing(),
		landlock.RWDirs(writable...).WithRefer().WithResolveUnix(),
	}
	for _, name := range o.Readable {
		if info, err := os.Stat(name); err == nil && info.IsDir() {
			rules = append(rules, landlock.RODirs(name))
		} else if err == nil {
			rules = append(rules, landlock.ROFiles(name))
		}
	}
	config := landlock.V9.BestEffort()
	config.HandledAccessNet = 0 // the network is the namespace's own, or else seccomp allows no socket
	ruleset, flags, err := config.NewRulesetFD(rules...)
	if err != nil || ruleset < 0 && o.Kind == Namespaces {
		return err
	}
	return ll.LandlockRestrictSelf(ruleset, flags)
}

// Where a seccomp filter finds the parts of a call, on a little-endian machine.
const (
	callNumber = 0
	callArch   = 4
	firstArg   = 16
	secondArg  = 24

	x32Calls   = 0x40000000 // and above: amd64's second numbering
	socketType = 0xf        // of the second argument; the rest is flags
)

// restrictCalls denies what neither namespaces nor Landlock cover on every kernel.
func restrictCalls(kind Kind) error {
	arch, ok := map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64}[runtime.GOARCH]
	if !ok {
		return fmt.Errorf("there is no seccomp filter for %s", runtime.GOARCH)
	}
	type code = []unix.SockFilter
	load := func(offset uint32) code { return code{{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}} }
	verdict := func(action uint32) code { return code{{Code: unix.BPF_RET, K: action}} }
	when := func(test uint16, value uint32, then ...code) code {
		body := slices.Concat(then...)
		return append(code{{Code: unix.BPF_JMP | test, K: value, Jf: uint8(len(body))}}, body...)
	}
	allow, deny := verdict(unix.SECCOMP_RET_ALLOW), verdict(unix.SECCOMP_RET_ERRNO|uint32(unix.EPERM))
	only := func(values ...uint32) (c code) {
		for _, value := range values {
			c = append(c, when(unix.BPF_JEQ, value, allow)...)
		}
		return append(c, deny...)
	}

	// The keyring holds the user's keys, and io_uring makes sockets unseen.
	denied := []uint32{unix.SYS_KEYCTL, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY, unix.SYS_IO_URING_SETUP}
	if kind != Namespaces { // System V's memory, queues and semaphores are the user's
		denied = append(denied, unix.SYS_SHMGET, unix.SYS_SHMAT, unix.SYS_SHMCTL, unix.SYS_MSGGET, unix.SYS_MSGSND, unix.SYS_MSGRCV, unix.SYS_MSGCTL,
			unix.SYS_SEMGET, unix.SYS_SEMOP, unix.SYS_SEMTIMEDOP, unix.SYS_SEMCTL)
	}
	var calls code
	for _, call := range denied {
		calls = append(calls, when(unix.BPF_JEQ, call, deny)...)
	}
	if kind == Namespaces { // other families, such as vsock, reach past a network namespace
		calls = append(calls, when(unix.BPF_JEQ, unix.SYS_SOCKET, load(firstArg), only(unix.AF_UNIX, unix.AF_INET, unix.AF_INET6, unix.AF_NETLINK))...)
	} else { // a pair of datagram sockets could still send to any address, and a limit on the supervisor would stop its work
		mask := code{{Code: unix.BPF_ALU | unix.BPF_AND, K: socketType}}
		calls = slices.Concat(calls, when(unix.BPF_JEQ, unix.SYS_SOCKET, deny), when(unix.BPF_JEQ, unix.SYS_PRLIMIT64, load(firstArg), only(0)),
			when(unix.BPF_JEQ, unix.SYS_SOCKETPAIR, load(secondArg), mask, only(unix.SOCK_STREAM, unix.SOCK_SEQPACKET)))
	}
	filter := slices.Concat(load(callArch), when(unix.BPF_JEQ, arch, load(callNumber), when(unix.BPF_JGE, x32Calls, deny), calls, allow), deny)
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	if _, _, errno := unix.Syscall(unix.SYS_PRCTL, unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER, uintptr(unsafe.Pointer(&program))); errno != 0 {
		return fmt.Errorf("applying seccomp: %w", errno)
	}
	return nil
}
