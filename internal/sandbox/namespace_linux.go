package sandbox

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// While the root is built, the machine's files are under before and the sandbox's under after.
const before, after = "/before", "/after"

func devices() []string {
	return []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom"}
}

// private lists the folders that a command in the namespaces gets empty, to write in.
func private() []string { return []string{"/tmp", "/dev/shm"} }

// enterRoot moves into a root that holds only what the job may touch, each thing under its usual name.
func enterRoot(o orders) error {
	readable, writable := resolve(slices.Concat(o.Readable, devices())), resolve(o.Writable)
	steps := []func() error{
		func() error { return unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, "") },
		func() error { return mountNew("tmpfs", "/tmp", 0) },
		func() error { return os.Mkdir("/tmp"+before, 0o700) },
		func() error { return unix.PivotRoot("/tmp", "/tmp"+before) },
		func() error { return furnish(readable, writable) },
		func() error { return cover(o.Sockets, readable) },
		func() error { return unix.Chdir(after) },
		func() error { return unix.PivotRoot(".", ".") },
		func() error { return unix.Unmount(".", unix.MNT_DETACH) },
		func() error { return unix.Chdir("/") },
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return fmt.Errorf("making the sandbox's root: %w", err)
		}
	}
	return nil
}

// place is a name in the sandbox, and the real file behind it.
type place struct{ name, real string }

// resolve gives each file that exists both its names, with folders before what they hold.
func resolve(names []string) (places []place) {
	for _, name := range names {
		if target, err := filepath.EvalSymlinks(name); err == nil {
			places = append(places, place{target, target}, place{name, target})
		}
	}
	slices.SortStableFunc(places, func(a, b place) int { return len(a.name) - len(b.name) })
	return slices.Compact(places)
}

func furnish(readable, writable []place) error {
	err := errors.Join(mountNew("tmpfs", after, 0), mountNew("proc", after+"/proc", unix.MS_RDONLY|unix.MS_NOEXEC))
	for _, dir := range private() {
		err = errors.Join(err, mountNew("tmpfs", after+dir, 0))
	}
	for name, target := range map[string]string{"fd": "", "stdin": "/0", "stdout": "/1", "stderr": "/2"} {
		err = errors.Join(err, os.Symlink("/proc/self/fd"+target, after+"/dev/"+name))
	}
	var bound []string
	for _, p := range readable {
		if !slices.ContainsFunc(bound, func(dir string) bool { return Within(p.name, dir) }) {
			bound = append(bound, p.name)
			err = errors.Join(err, bind(p, unix.MOUNT_ATTR_RDONLY))
		}
	}
	for _, p := range writable {
		err = errors.Join(err, bind(p, 0))
	}
	return errors.Join(err, unix.MountSetattr(unix.AT_FDCWD, after, 0, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY}))
}

// socketPath is the last column of the kernel's table of Unix sockets.
var socketPath = regexp.MustCompile(`(?m)^(?:\S+ +){7}(/.*)$`)

// boundSockets lists the sockets that have a file on this machine.
func boundSockets() (names []string) {
	table, _ := os.ReadFile("/proc/net/unix") // a kernel without it has no such sockets
	for _, row := range socketPath.FindAllStringSubmatch(string(table), -1) {
		names = append(names, row[1])
	}
	slices.Sort(names)
	names = slices.Compact(names)
	for i, name := range names {
		names[i] = realPath(name)
	}
	return names
}

// cover lays the null device over the sockets in readable folders. A read-only mount lets a connection through, and so
// does Landlock before its ninth version.
func cover(sockets []string, readable []place) error {
	for _, p := range readable {
		for _, socket := range sockets {
			rest, held := strings.CutPrefix(socket, p.real+"/")
			if !held {
				continue
			}
			name := filepath.Join(p.name, rest)
			if info, err := os.Lstat(after + name); err != nil || info.Mode().Type() != os.ModeSocket {
				continue
			}
			if err := unix.Mount(before+os.DevNull, after+name, "", unix.MS_BIND, ""); err != nil && !errors.Is(err, unix.ENOENT) {
				return os.NewSyscallError("mount "+name, err)
			}
		}
	}
	return nil
}

func mountNew(kind, dir string, flags uintptr) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	return os.NewSyscallError("mount "+kind, unix.Mount(kind, dir, kind, flags|unix.MS_NOSUID|unix.MS_NODEV, ""))
}

func bind(p place, attributes uint64) error {
	source, target := before+p.real, after+p.name
	info, err := os.Stat(source)
	if err != nil {
		return err
	}
	if info.IsDir() {
		err = os.MkdirAll(target, 0o755)
	} else {
		err = errors.Join(os.MkdirAll(filepath.Dir(target), 0o755), os.WriteFile(target, nil, 0o644))
	}
	if err == nil {
		err = unix.Mount(source, target, "", unix.MS_BIND|unix.MS_REC, "")
	}
	if err == nil {
		err = unix.MountSetattr(unix.AT_FDCWD, target, unix.AT_RECURSIVE, &unix.MountAttr{Attr_set: attributes | unix.MOUNT_ATTR_NOSUID})
	}
	return os.NewSyscallError("mount "+p.name, err)
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return os.NewSyscallError("socket", err)
	}
	request, _ := unix.NewIfreq("lo") // the name is short enough
	request.SetUint16(unix.IFF_UP)
	return errors.Join(os.NewSyscallError("raising loopback", unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)), unix.Close(socket))
}
