// Package journal keeps answers and results in the user's cache folder, so that nothing is paid for twice.
package journal

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"time"

	"inquest/internal/disk"
)

// Bounds on the journal. The entries used longest ago go first.
const (
	MaxBytes = 256 << 20
	maxAge   = 60 * 24 * time.Hour
)

// Journal is the store. A review must not fail because its cache did, so a failure to write is only remembered.
// It is safe for concurrent use, also by several processes.
type Journal struct {
	dir string

	mu      sync.Mutex
	trouble error
	reused  int
}

// Open names the journal in the user's cache folder. It creates nothing.
func Open(getenv func(string) string) *Journal {
	if cache := CacheFolder(getenv); cache != "" {
		return At(filepath.Join(cache, "inquest"))
	}
	return &Journal{}
}

// At names a journal in a folder of its own.
func At(dir string) *Journal { return &Journal{dir: dir} }

// CacheFolder is the user's cache folder, or "" if they have none.
func CacheFolder(getenv func(string) string) string {
	cache := getenv("XDG_CACHE_HOME")
	switch home := getenv("HOME"); {
	case filepath.IsAbs(cache):
	case runtime.GOOS == "windows":
		cache = getenv("LocalAppData")
	case home == "":
		cache = ""
	case runtime.GOOS == "darwin":
		cache = filepath.Join(home, "Library", "Caches")
	default:
		cache = filepath.Join(home, ".cache")
	}
	return cache
}

// Trouble is the first failure to write, if there was one.
func (j *Journal) Trouble() error {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.trouble
}

// Probe gives the journal's folder, and says why it cannot be written, if it cannot.
func (j *Journal) Probe() (string, error) { return j.dir, j.tryWrite("probe", nil) }

func (j *Journal) read(name string) ([]byte, error) {
	if j.dir == "" {
		return nil, fs.ErrNotExist
	}
	return os.ReadFile(filepath.Join(j.dir, name))
}

func (j *Journal) write(name string, data []byte) {
	err := j.tryWrite(name, data)
	j.mu.Lock()
	defer j.mu.Unlock()
	j.trouble = cmp.Or(j.trouble, err)
}

var errNoFolder = errors.New("neither HOME nor XDG_CACHE_HOME is set")

func (j *Journal) tryWrite(name string, data []byte) error {
	if j.dir == "" {
		return errNoFolder
	}
	if err := os.MkdirAll(j.dir, 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(j.dir)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := disk.Write(root, name, data, 0o600); err != nil {
		return fmt.Errorf("%s: %w", j.dir, err)
	}
	return nil
}

// entry is one stored file.
type entry struct {
	name string // under the journal's folder
	size int64
	used time.Time
}

// list gives the files under a folder of the journal, newest first.
func (j *Journal) list(folder string) []entry {
	if j.dir == "" {
		return nil
	}
	var entries []entry
	// Another process may be pruning, so a file that has gone is no error.
	_ = fs.WalkDir(os.DirFS(j.dir), folder, func(name string, file fs.DirEntry, err error) error {
		if err != nil || file.IsDir() {
			return nil //nolint:nilerr // see above
		}
		if info, err := file.Info(); err == nil {
			entries = append(entries, entry{name, info.Size(), info.ModTime()})
		}
		return nil
	})
	slices.SortFunc(entries, func(a, b entry) int { return b.used.Compare(a.used) })
	return entries
}

// Prune holds the journal to limit bytes and drops old entries. It looks at most once an hour.
func (j *Journal) Prune(limit int64) {
	const stamp = "pruned"
	if info, err := os.Stat(filepath.Join(j.dir, stamp)); j.dir == "" || err == nil && time.Since(info.ModTime()) < time.Hour {
		return
	}
	var kept int64
	for _, e := range j.list(".") {
		if kept += e.size; kept > limit || time.Since(e.used) > maxAge {
			name := filepath.Join(j.dir, e.name)
			_ = os.Remove(name)
			_ = os.Remove(filepath.Dir(name)) // only goes if that was its last file
		}
	}
	j.write(stamp, nil)
}
