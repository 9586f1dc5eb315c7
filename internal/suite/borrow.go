package suite

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"inquest/internal/sandbox"
)

const nodeModules = "node_modules"

func virtualEnvs() []string { return []string{".venv", "venv", "env"} }

// borrow links in the dependency folders that the user has beside the tree's own folders.
func (c *Copy) borrow() error {
	var names []string
	candidates := append(virtualEnvs(), nodeModules, "vendor")
	if active := c.runner.Getenv("VIRTUAL_ENV"); active != "" {
		candidates = sorted(append(candidates, filepath.Base(active)))
	}
	err := fs.WalkDir(c.files.FS(), ".", func(dir string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			for _, name := range candidates {
				if name := path.Join(dir, name); c.lacksDependencies(name) {
					names = append(names, name)
				}
			}
		}
		return err
	})
	for _, name := range names {
		c.borrowed = append(c.borrowed, c.original(name))
		if path.Base(name) == nodeModules {
			err = errors.Join(err, c.linkPackages(name))
		} else {
			err = errors.Join(err, c.files.Symlink(c.original(name), name))
		}
	}
	return err
}

func (c *Copy) original(name string) string { return filepath.Join(c.runner.Root, name) }

// lacksDependencies reports whether name is a dependency folder that only the user has. A link does not count: it may
// have come with the change, and lead to their keys.
func (c *Copy) lacksDependencies(name string) bool {
	if _, err := c.files.Lstat(name); err == nil {
		return false
	}
	if resolved, _ := filepath.EvalSymlinks(c.original(name)); resolved != c.original(name) {
		return false
	}
	marks := []string{"pyvenv.cfg"}
	switch path.Base(name) {
	case nodeModules:
		marks = []string{"."}
	case "vendor":
		marks = []string{"modules.txt", "autoload.php", "bundle"}
	}
	return slices.ContainsFunc(marks, func(mark string) bool {
		_, err := os.Stat(c.original(name) + "/" + mark)
		return err == nil
	})
}

// linkPackages makes a node_modules of links to the user's packages. A workspace's link leads to the copy's own
// code, and tools find room for their caches.
func (c *Copy) linkPackages(dir string) error {
	entries, err := os.ReadDir(c.original(dir))
	if err = errors.Join(err, c.files.Mkdir(dir, 0o755)); err != nil {
		return err
	}
	for _, entry := range entries {
		switch base, name := entry.Name(), path.Join(dir, entry.Name()); {
		case base == ".cache" || base == ".tmp" || strings.HasPrefix(base, ".vite"):
		case entry.IsDir() && (base == ".bin" || base[0] == '@'):
			err = errors.Join(err, c.linkPackages(name))
		case entry.Type() == fs.ModeSymlink:
			target, readErr := os.Readlink(c.original(name))
			err = errors.Join(err, readErr, c.files.Symlink(c.moved(target), name))
		default:
			err = errors.Join(err, c.files.Symlink(c.original(name), name))
		}
	}
	return err
}

// moved turns an absolute path in the user's working tree into the same place in the copy.
func (c *Copy) moved(name string) string {
	if sandbox.Within(name, c.runner.Root) {
		return filepath.Join(c.Dir, strings.TrimPrefix(name, c.runner.Root))
	}
	return name
}
