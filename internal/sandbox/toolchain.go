package sandbox

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// Toolchains are what a command needs of this machine to build and test code, and none of the user's keys.
type Toolchains struct {
	Env      []string // without HOME and TMPDIR, which are the caller's to give
	Readable []string
}

// system lists the machine's programs and libraries, and the parts of /etc that hold no key.
func system() []string {
	names := []string{"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/opt", "/nix/store", "/snap", "/sys/devices/system/cpu", "/sys/fs/cgroup"}
	for pattern := range strings.FieldsSeq(`alternatives ld.so.* ld-musl* passwd group hosts nsswitch.conf localtime timezone os-release mime.types
		protocols services ssl/certs ssl/cert.pem ssl/openssl.cnf ca-certificates pki/ca-trust pki/tls/certs crypto-policies fonts python3* java* perl`) {
		matches, _ := filepath.Glob("/etc/" + pattern) // the patterns are sound
		names = append(names, matches...)
	}
	return names
}

// FindToolchains looks where the user's environment points, and for the interpreters of any virtual environments
// among their dependency folders. It gives away neither the home folder nor the working tree, nor anything that is
// reached through the working tree, since a link there may have come with the change.
func FindToolchains(getenv func(string) string, workingTree string, dependencies ...string) Toolchains {
	home := cmp.Or(getenv("HOME"), getenv("USERPROFILE"))
	var t Toolchains
	for name := range strings.FieldsSeq(`PATH LANG LC_ALL LC_CTYPE TZ USER LOGNAME CC CXX CGO_ENABLED GOFLAGS GOEXPERIMENT GOROOT GOTOOLCHAIN
		JAVA_HOME PYENV_VERSION RUSTUP_TOOLCHAIN DEVELOPER_DIR SDKROOT SYSTEMROOT COMSPEC PATHEXT`) {
		if value := getenv(name); value != "" {
			t.Env = append(t.Env, name+"="+value)
		}
	}
	found := []string{getenv("GOROOT"), getenv("JAVA_HOME")}
	// With a scratch HOME, each tool must be told where its things are. Only the named parts can be read.
	locate := func(variable, usual string, parts ...string) {
		if dir := cmp.Or(getenv(variable), usual); filepath.IsAbs(dir) && exists(dir) {
			t.Env = append(t.Env, variable+"="+dir)
			for _, part := range parts {
				found = append(found, filepath.Join(dir, part))
			}
		}
	}
	data := cmp.Or(getenv("XDG_DATA_HOME"), filepath.Join(home, ".local", "share"))
	locate("GOMODCACHE", goModules(getenv, home), ".")
	locate("CARGO_HOME", filepath.Join(home, ".cargo"), "bin", "registry", "git")
	locate("RUSTUP_HOME", filepath.Join(home, ".rustup"), ".")
	locate("PYENV_ROOT", filepath.Join(home, ".pyenv"), ".")
	locate("PYTHONUSERBASE", filepath.Join(home, ".local"), "lib")
	locate("UV_PYTHON_INSTALL_DIR", filepath.Join(data, "uv", "python"), ".")
	locate("NVM_DIR", filepath.Join(home, ".nvm"), "versions")
	locate("VOLTA_HOME", filepath.Join(home, ".volta"), ".")
	locate("ASDF_DATA_DIR", filepath.Join(home, ".asdf"), ".")
	locate("MISE_DATA_DIR", filepath.Join(data, "mise"), ".")
	found = append(found, filepath.Join(data, "uv", "tools"), filepath.Join(data, "pipx", "venvs"))

	tree := realPath(workingTree)
	inTree := func(name string) bool { return Within(name, tree) }
	outside := func(name string) bool { return filepath.IsAbs(name) && exists(name) && !meets(name, inTree, maxLinks) }
	for _, dir := range filepath.SplitList(getenv("PATH")) {
		if outside(dir) {
			found = slices.Concat(found, installation(dir), behindLinks(dir, inTree))
		}
	}
	for _, dir := range dependencies {
		found = append(found, behindLinks(filepath.Join(dir, "bin"), func(name string) bool { return inTree(name) && !Within(name, dir) })...)
	}

	hidden := []string{realPath(home), tree}
	for _, name := range system() {
		t.Readable = append(t.Readable, around(name, hidden)...)
	}
	for _, name := range found {
		if outside(name) && !holdsAny(name, hidden) {
			t.Readable = append(t.Readable, name)
		}
	}
	slices.Sort(t.Readable)
	t.Readable = slices.Compact(t.Readable)
	return t
}

// goModules is the module cache, as `go env -w` or GOPATH has it.
func goModules(getenv func(string) string, home string) string {
	config := cmp.Or(
		map[string]string{"darwin": filepath.Join(home, "Library", "Application Support"), "windows": getenv("AppData")}[runtime.GOOS],
		getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config"),
	)
	var written []byte
	if file := cmp.Or(getenv("GOENV"), filepath.Join(config, "go", "env")); filepath.IsAbs(file) { // any other may be the change's
		written, _ = os.ReadFile(file) // most people have none
	}
	settings := map[string]string{}
	for line := range strings.Lines(string(written)) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		settings[name] = value
	}
	gopath := filepath.SplitList(cmp.Or(getenv("GOPATH"), settings["GOPATH"], filepath.Join(home, "go")))[0]
	return cmp.Or(settings["GOMODCACHE"], filepath.Join(gopath, "pkg", "mod"))
}

// installation lists a folder of programs, and what they need beside it.
func installation(bin string) []string {
	prefix := filepath.Dir(bin)
	beside := func(name string) string { return filepath.Join(prefix, name) }
	switch base := filepath.Base(bin); {
	case exists(beside("src/runtime/proc.go")), exists(beside("bin/npm-cli.js")),
		base == "shims" && (exists(beside("versions")) || exists(beside("installs"))):
		return []string{prefix} // Go, npm and a version manager each need all of their folder
	case base == "bin":
		return []string{bin, beside("lib"), beside("lib64"), beside("libexec"), beside("include"), beside("pyvenv.cfg")}
	}
	return []string{bin}
}

// behindLinks lists the installations that a folder's compilers and interpreters really live in.
func behindLinks(dir string, barred func(string) bool) (found []string) {
	for program := range strings.FieldsSeq("go node npm python3 cargo make ruby java") {
		program = filepath.Join(dir, program)
		if target, err := filepath.EvalSymlinks(program); err == nil && filepath.Base(filepath.Dir(target)) == "bin" && !meets(program, barred, maxLinks) {
			found = append(found, installation(filepath.Dir(target))...)
		}
	}
	return found
}

// maxLinks is as many links in a row as Linux follows.
const maxLinks = 40

// meets reports whether name really lies in a barred place, or is reached by way of a link that does.
func meets(name string, barred func(string) bool, links int) bool {
	if links == 0 || barred(realPath(name)) {
		return true
	}
	for name = filepath.Clean(name); name != filepath.Dir(name); name = filepath.Dir(name) {
		target, err := os.Readlink(name)
		if err != nil {
			continue
		}
		dir := realPath(filepath.Dir(name))
		if !filepath.IsAbs(target) {
			target = filepath.Join(dir, target)
		}
		if barred(filepath.Join(dir, filepath.Base(name))) || meets(target, barred, links-1) {
			return true
		}
	}
	return false
}

// around gives all of a folder but the hidden ones, such as a working tree in /usr/src.
func around(name string, hidden []string) (names []string) {
	if !holdsAny(name, hidden) {
		return []string{name}
	}
	if slices.Contains(hidden, realPath(name)) {
		return nil
	}
	entries, _ := os.ReadDir(name) // what cannot be listed stays hidden
	for _, entry := range entries {
		if entry.Type() != os.ModeSymlink {
			names = append(names, around(filepath.Join(name, entry.Name()), hidden)...)
		}
	}
	return names
}

func holdsAny(dir string, names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return Within(name, realPath(dir)) })
}

// Within reports whether name is dir or lies in it, going by their spelling.
func Within(name, dir string) bool {
	relative, err := filepath.Rel(dir, name)
	return err == nil && filepath.IsLocal(relative)
}

func realPath(name string) string {
	resolved, _ := filepath.EvalSymlinks(name) // one that does not exist keeps its name
	return cmp.Or(resolved, name)
}

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}
