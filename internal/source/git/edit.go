package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Edited gives the tree that results from writing some files into another. Each keeps its mode.
func (s *Store) Edited(ctx context.Context, tree ID, files map[string][]byte, mode func(path string) Mode) (ID, error) {
	var entries strings.Builder
	for path, data := range files {
		id, err := s.Write(ctx, string(data))
		if err != nil {
			return "", err
		}
		fmt.Fprintf(&entries, "%s %s\t%s\x00", cmp.Or(mode(path), Regular), id, path)
	}
	run := s.run.with("GIT_INDEX_FILE=" + filepath.Join(s.dir, "edited.index"))
	if _, err := run.line(ctx, "read-tree", string(tree)); err != nil {
		return "", err
	}
	if _, err := run.pipe(ctx, entries.String(), "update-index", "-z", "--index-info"); err != nil {
		return "", err
	}
	id, err := run.line(ctx, "write-tree", "--missing-ok")
	return ID(id), err
}

// Diff gives the patch that `git apply` takes to make one tree of another. It is not masked.
func (s *Store) Diff(ctx context.Context, before, after ID) (string, error) {
	return s.run.pipe(ctx, "", "diff-tree", "-p", "--binary", "--no-renames", string(before), string(after), "--")
}

// ErrConflict means that two edits of a text cannot both be made.
var ErrConflict = errors.New("the same lines were changed")

// Merge makes in one text the changes that each of two others made to base.
func (s *Store) Merge(ctx context.Context, base, ours, theirs string) (string, error) {
	for name, content := range map[string]string{"base": base, "ours": ours, "theirs": theirs} {
		if err := os.WriteFile(filepath.Join(s.dir, name), []byte(content), 0o600); err != nil {
			return "", err
		}
	}
	merged, err := s.run.pipe(ctx, "", "merge-file", "--stdout", "ours", "base", "theirs")
	if failed, ok := errors.AsType[*Error](err); ok && 0 < failed.Status && failed.Status < 128 { // the number of conflicts
		return "", ErrConflict
	}
	return merged, err
}
