package git

import (
	"context"
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"
)

// Checkout writes a tree's files into an empty folder, with the modes, links and line endings that the user's own
// checkout would have. No filter runs, so a file in LFS is its pointer. It is safe for concurrent use.
func (s *Store) Checkout(ctx context.Context, tree ID, dir string) error {
	run, err := s.repo.run.withoutPrograms(ctx)
	if err != nil {
		return err
	}
	index := filepath.Join(s.dir, rand.Text()+".index")
	defer os.RemoveAll(index)
	run = run.with("GIT_INDEX_FILE="+index, "GIT_OBJECT_DIRECTORY="+filepath.Join(s.dir, "objects"), "GIT_WORK_TREE="+dir)
	if _, err := run.line(ctx, "read-tree", "--no-sparse-checkout", "--no-recurse-submodules", string(tree)); err != nil {
		return missing(err)
	}
	_, err = run.line(ctx, "checkout-index", "--all")
	return missing(err)
}

// Export replaces what dir holds with the objects that the store has and the repository lacks.
func (s *Store) Export(dir string) error {
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	return os.CopyFS(dir, os.DirFS(filepath.Join(s.dir, "objects")))
}

// Borrow lets Checkout use the objects that another store exported.
func (s *Store) Borrow(dir string) error { return s.borrow(s.repo.objects, dir) }

func (s *Store) borrow(dirs ...string) error {
	return os.WriteFile(filepath.Join(s.dir, "objects", "info", "alternates"), []byte(strings.Join(dirs, "\n")+"\n"), 0o600)
}
