package sandbox

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestToolchainsHoldNoKeys(t *testing.T) {
	home := t.TempDir()
	lent := strings.Fields(`.cargo/bin/cargo .cargo/registry/x modules/x .local/lib/x .local/bin/x .nvm/versions/x .pyenv/x sdk/lib/x python/lib/x
		.volta/tools/x .asdf/installs/x .local/share/mise/installs/x`)
	kept := strings.Fields(".cargo/credentials.toml .ssh/key .npmrc .local/share/keyrings/x work/.env work/lib/x sdk/token other/lib/x")
	for _, name := range slices.Concat(lent, kept, strings.Fields("sdk/bin/x python/bin/python3 other/bin/node work/venv/bin/python3 work/.venv/bin/x")) {
		must(t, errors.Join(os.MkdirAll(filepath.Dir(filepath.Join(home, name)), 0o700), os.WriteFile(filepath.Join(home, name), nil, 0o600)))
	}
	for link, target := range map[string]string{
		"work/bin": "../.ssh", "work/venv/lib": "../../.ssh", "work/node": "../other/bin/node", // these could come with a change
		"alias": "work", "scripts": "work/bin", "sdk/bin/node": "../../work/node", "work/.venv/bin/node": "../../node",
		"work/.venv/bin/python3": "python", "work/.venv/bin/python": home + "/python/bin/python3",
	} {
		must(t, os.Symlink(target, filepath.Join(home, link)))
	}
	must(t, os.WriteFile(home+"/goenv", []byte("GOMODCACHE="+home+"/modules\n"), 0o600))
	env := map[string]string{"HOME": home, "API_KEY": "dummy", "SSH_AUTH_SOCK": "dummy", "LANG": "C", "GOENV": home + "/goenv", "JAVA_HOME": home + "/alias/bin"}
	env["PATH"] = strings.ReplaceAll("/:.:~:~/.local/bin:~/.cargo/bin:~/sdk/bin:~/work:~/work/bin:~/alias/bin:~/scripts", "~", home)
	tools := FindToolchains(func(name string) string { return env[name] }, home+"/work", home+"/work/venv", home+"/work/.venv")
	for _, name := range slices.Concat(lent, kept) {
		readable := slices.ContainsFunc(tools.Readable, func(dir string) bool { return Within(filepath.Join(home, name), realPath(dir)) })
		if readable != slices.Contains(lent, name) {
			t.Errorf("%s: readable is %v", name, readable)
		}
	}
	if all := strings.Join(tools.Env, " "); strings.Contains(all, "dummy") || !strings.Contains(all, "LANG=C") || !strings.Contains(all, "ASDF_DATA_DIR="+home) {
		t.Error(all)
	}
}

func TestAWorkingTreeAmongTheSystemsFilesIsHidden(t *testing.T) {
	usr := t.TempDir()
	for _, dir := range []string{"bin", "src/app", "src/linux"} {
		must(t, os.MkdirAll(filepath.Join(usr, dir), 0o700))
	}
	if got := around(usr, []string{usr + "/src/app"}); !slices.Equal(got, []string{usr + "/bin", usr + "/src/linux"}) {
		t.Error(got)
	}
}

func TestGoSettingsAreNotReadFromTheWorkingTree(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("off", []byte("GOMODCACHE=/home/u/.ssh\n"), 0o600))
	if got := goModules(func(name string) string { return map[string]string{"GOENV": "off"}[name] }, "/home/u"); got != "/home/u/go/pkg/mod" {
		t.Error(got)
	}
}
