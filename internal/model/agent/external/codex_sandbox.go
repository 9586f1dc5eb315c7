package external

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

const profileName = "inquest"

// profile lets commands read the system's programs and the given paths, write nothing, and use no network.
// The system's folders include /usr/src, so a working tree that may lie among them is denied by name.
func profile(worktree string, paths ...string) string {
	rules := []string{`":minimal"="read"`}
	if top, _, _ := strings.Cut(strings.TrimPrefix(worktree, "/"), "/"); slices.Contains(strings.Fields("usr etc opt bin sbin lib lib64 nix"), top) {
		rules = append(rules, quote(worktree)+`="none"`)
	}
	for _, path := range paths {
		rules = append(rules, quote(path)+`="read"`)
	}
	return fmt.Sprintf("permissions.%s.filesystem={%s}", profileName, strings.Join(rules, ","))
}

// driveCodex tries the sandbox. Where it cannot start, Codex fails each command and still answers, having read nothing.
func driveCodex(ctx context.Context, p process, w *workspace, login Login) (driver, error) {
	const inside, outside, home = ownFolder + "/inside", "outside", "home"
	if err := errors.Join(w.write(inside, "\n"), w.write(outside, "\n"), w.root.Mkdir(home, 0o700)); err != nil {
		return nil, err
	}
	p = withoutFeatures(p.withEnv("CODEX_HOME=" + w.path(home)).withArgs("sandbox")) // a review ignores the user's settings too
	shell := func(script, argument string, readable ...string) (string, error) {
		return p.withArgs("--permission-profile", profileName).withArgs(overrides(profile("", readable...))...).
			withArgs("--", "/bin/sh", "-c", script, "sh", argument).output(ctx)
	}
	broken := func(err error) error {
		return fmt.Errorf("codex's sandbox does not work here (%w); update codex, allow it user namespaces on Linux, or use --model openai", err)
	}

	path, err := shell(`printf %s "$PATH"`, "", "/")
	if err != nil {
		return nil, broken(err)
	}
	c := codex{login, installation(p.path, path)}
	const read = `read -r line <"$1"`
	if _, err := shell(read, w.path(inside), c.installation, p.dir); err != nil {
		return nil, broken(err)
	}
	if _, err := shell(read, w.path(outside), c.installation, p.dir); err == nil {
		return nil, errors.New("codex's sandbox lets it read files outside the copy; update codex, or set TMPDIR to a folder in your home")
	}
	return c, context.Cause(ctx)
}

// installation finds Codex's own files. The program on the user's PATH is often just a launcher, but a packaged Codex
// puts a folder of its package on the PATH of its commands.
func installation(program, commandPath string) string {
	for _, dir := range filepath.SplitList(commandPath) {
		if filepath.Base(dir) == "codex-path" {
			return filepath.Dir(dir)
		}
	}
	if target, err := filepath.EvalSymlinks(program); err == nil {
		return target
	}
	return program
}
