package gittest

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Toolchains lets the repository's environment run this machine's programs, and skips the test if one is missing.
func (r *Repo) Toolchains(programs ...string) {
	r.t.Helper()
	if err := LinkPrograms(r.Env["PATH"], programs...); err != nil {
		r.t.Skip(err)
	}
	home, _ := os.UserHomeDir() // without one there is no rustup either
	r.Env["RUSTUP_HOME"] = cmp.Or(os.Getenv("RUSTUP_HOME"), filepath.Join(home, ".rustup"))
	if slices.Contains(programs, "cargo") { // rustup's stand-in is on the PATH even where it has no toolchain
		if out, err := r.Command(filepath.Join(r.Env["PATH"], "cargo"), "--version").CombinedOutput(); err != nil {
			r.t.Skipf("%v: %s", err, out)
		}
	}
}

// LinkPrograms links this machine's programs into a folder. For pytest it checks that python3 has the module.
func LinkPrograms(dir string, programs ...string) error {
	for _, name := range programs {
		program, err := exec.LookPath(name)
		switch name {
		case "pytest":
			if err = exec.Command("python3", "-c", "import pytest").Run(); err == nil {
				continue
			}
		case "python3": // past any shim, which would need a whole PATH
			var out []byte
			out, err = exec.Command(name, "-c", "import sys; print(sys.executable)").Output()
			program = strings.TrimSpace(string(out))
		}
		if err != nil {
			return fmt.Errorf("%s is not installed: %w", name, err)
		}
		if err := os.Symlink(program, filepath.Join(dir, name)); err != nil {
			return err
		}
	}
	return nil
}
