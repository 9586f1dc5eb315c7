package host

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"inquest/internal/source/change"
	"inquest/internal/source/git"
	"inquest/internal/source/redact"
	"inquest/internal/source/snapshot"
)

// The two folders of the masked copy, and the file that says it is whole.
const (
	afterFolder  = "after"
	beforeFolder = "before"
	copiedFile   = "copied"
)

// inertSuffix disarms a name that agents or their search tools obey, such as CLAUDE.md.
const inertSuffix = ".inert"

func obeyed(name string) bool {
	name = strings.ToLower(name)
	return strings.HasSuffix(name, inertSuffix) || slices.Contains([]string{
		"agents.md", "agents.override.md", "claude.md", "claude.local.md", "gemini.md", ".mcp.json", ".cursorrules",
		".agents", ".claude", ".codex", ".cursor", ".gemini", ".pi", ".git", ".gitignore", ".ignore", ".rgignore", ".geminiignore",
	}, name)
}

func inert(name string) string {
	parts := strings.Split(name, "/")
	for i, part := range parts {
		if obeyed(part) {
			parts[i] += inertSuffix
		}
	}
	return strings.Join(parts, "/")
}

func original(name string) string {
	return strings.TrimSuffix(strings.ReplaceAll(name, inertSuffix+"/", "/"), inertSuffix)
}

// copyTrees writes the masked tree after the change, and the changed files as they were before it.
func (e *Exchange) copyTrees(ctx context.Context, c *change.Change) error {
	if _, err := e.read(copiedFile); err == nil {
		return nil
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(2 * runtime.GOMAXPROCS(0))
	add := func(side *snapshot.Snapshot, folder, name string) {
		group.Go(func() error {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			return e.copyFile(side, folder, name)
		})
	}
	for _, name := range c.After.Paths() {
		add(c.After, afterFolder, name)
	}
	for _, file := range c.Files {
		add(c.Before, beforeFolder, file.Old)
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return e.write(copiedFile, nil)
}

func (e *Exchange) copyFile(side *snapshot.Snapshot, folder, name string) error {
	file, err := side.ReadOnce(name)
	// A crafted tree can hold a path such as ../x, and a partial clone lacks files that it never checked out.
	if path.Clean("/"+name) != "/"+name || snapshot.IsUnreadable(err) || errors.Is(err, fs.ErrNotExist) || errors.Is(err, git.ErrMissing) {
		return nil
	} else if err != nil {
		return err
	}
	name = path.Join(e.dir, folder, inert(name))
	if err := e.root.MkdirAll(path.Dir(name), 0o700); err != nil {
		return err
	}
	return e.root.WriteFile(name, []byte(strings.Join(append(file.Lines, ""), "\n")), 0o600)
}

// Trees opens the masked copy, which is all that a resumed run needs of the code.
func (e *Exchange) Trees(redactor *redact.Redactor) (before, after *snapshot.Snapshot) {
	return e.tree(beforeFolder, redactor), e.tree(afterFolder, redactor)
}

func (e *Exchange) tree(folder string, redactor *redact.Redactor) *snapshot.Snapshot {
	dir := path.Join(e.dir, folder)
	var entries []git.Entry
	// A side without files has no folder, so an error here only means that there is nothing to list.
	_ = fs.WalkDir(e.root.FS(), dir, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			entries = append(entries, git.Entry{Path: original(strings.TrimPrefix(name, dir+"/")), Mode: git.Regular})
		}
		return nil
	})
	return snapshot.New(entries, func(entry git.Entry) ([]byte, error) { return e.read(path.Join(folder, inert(entry.Path))) }, redactor)
}
