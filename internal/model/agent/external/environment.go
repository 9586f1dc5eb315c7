package external

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// ordinary are the variables that any program may have: where things are, the language, proxies and certificates.
const ordinary = `HOME USER LOGNAME LANG LC_ALL LC_CTYPE TZ
	XDG_CONFIG_HOME XDG_DATA_HOME XDG_STATE_HOME XDG_CACHE_HOME XDG_RUNTIME_DIR DBUS_SESSION_BUS_ADDRESS
	VOLTA_HOME ASDF_DATA_DIR MISE_DATA_DIR
	SYSTEMROOT SYSTEMDRIVE COMSPEC PATHEXT USERPROFILE USERNAME HOMEDRIVE HOMEPATH APPDATA LOCALAPPDATA PROGRAMDATA PROGRAMFILES
	HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY http_proxy https_proxy all_proxy no_proxy
	SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS NODE_USE_SYSTEM_CA REQUESTS_CA_BUNDLE CURL_CA_BUNDLE`

// Environment reads the user's variables.
type Environment func(name string) string

// pick gives those of some variables, named with white space between them, that are set.
func (e Environment) pick(names string) []string {
	var env []string
	for name := range strings.FieldsSeq(names) {
		if value := strings.TrimSpace(e(name)); value != "" {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// first names the first of some variables that is set.
func (e Environment) first(names string) string {
	for _, variable := range e.pick(names) {
		name, _, _ := strings.Cut(variable, "=")
		return name
	}
	return ""
}

// settings reads one of an agent's settings files, which is in the folder that a variable names or else under the
// user's home. A file that cannot be read is as good as empty.
func (e Environment) settings(variable, underHome, name string) (path string, content []byte) {
	path = filepath.Join(cmp.Or(e(variable), filepath.Join(cmp.Or(e("HOME"), e("USERPROFILE")), underHome)), name)
	if filepath.IsAbs(path) {
		content, _ = os.ReadFile(path)
	}
	return path, content
}

// find looks for a program by its bare name or its absolute path. It ignores the relative entries of the PATH, for
// the program's children too, since they lead into the code under review.
func (e Environment) find(name string) (p process, found bool) {
	folders := slices.DeleteFunc(filepath.SplitList(e("PATH")), func(dir string) bool { return !filepath.IsAbs(dir) })
	var candidates []string
	if filepath.IsAbs(name) {
		candidates = []string{name}
	} else if filepath.Base(name) == name {
		for _, dir := range folders {
			candidates = append(candidates, filepath.Join(dir, name))
		}
	}
	for _, candidate := range candidates {
		if path, err := exec.LookPath(candidate); err == nil {
			env := append(e.pick(ordinary), "PATH="+strings.Join(folders, string(filepath.ListSeparator)))
			return process{name: filepath.Base(name), path: path, env: env}, true
		}
	}
	return process{}, false
}
