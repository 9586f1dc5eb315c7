package git

import (
	"context"
	"crypto/rand"
	"os"
	"path/filepath"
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
