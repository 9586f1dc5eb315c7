package gittest

import (
	"cmp"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Toolchains lets the repository's environment run this machine's programs, and skips the test if one is missing.
func (r *Repo) Toolchains(programs ...string) {
	r.t.Helper()
	maps.Copy(r.Env, Toolchains(r.t, r.Env["PATH"], programs...))
}

// Toolchains links programs into a folder made by Path, and gives the variables that their version managers need.
func Toolchains(t testing.TB, dir string, programs ...string) map[string]string {
	t.Helper()
	for _, name := range programs {
		program, err := exec.LookPath(name)
		switch {
		case err != nil:
		case name == "pytest":
			err = exec.Command("python3", "-c", "import pytest").Run()
		case name == "python3": // past any shim, which would need a whole PATH
			var out []byte
			out, err = exec.Command(program, "-c", "import sys; print(sys.executable)").Output()
			program = strings.TrimSpace(string(out))
		}
		if err != nil {
			t.Skipf("%s is not installed: %v", name, err)
		}
		if err := os.Symlink(program, filepath.Join(dir, name)); err != nil {
			t.Fatal(err)
		}
		if name == "cc" {
			Toolchains(t, dir, "ld")
		}
	}
	home, _ := os.UserHomeDir() // without one there is no rustup either
	return map[string]string{"RUSTUP_HOME": cmp.Or(os.Getenv("RUSTUP_HOME"), filepath.Join(home, ".rustup"))}
}
