package fix

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/gob"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strconv"
	"time"

	"inquest/internal/disk"
	"inquest/internal/output/archive"
	"inquest/internal/source/change"
	"inquest/internal/source/edit"
	"inquest/internal/source/git"
	"inquest/internal/text"
)

// write is a new version of one working file.
type write struct {
	Path string
	Was  string // the digest of the file that it replaces; "" if there is none

	old, content []byte
	mode         fs.FileMode
}

// look reads a working file as a write that changes nothing. It follows no link.
func look(root *os.Root, name string) (w write, err error) {
	w.Path = name
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if info, err := root.Lstat(dir); err == nil && !info.IsDir() {
			return w, fmt.Errorf("%s is not a plain folder", text.Name(dir))
		}
	}
	info, err := root.Lstat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return w, nil
	case err != nil:
		return w, err
	case !info.Mode().IsRegular():
		return w, errors.New("it is not a plain file")
	}
	w.old, err = root.ReadFile(name)
	w.Was, w.mode = text.Digest(string(w.old)), info.Mode().Perm()
	return w, err
}

// rebase works out what the fixes make of the working files as they are now. merged lists those with other edits.
func rebase(ctx context.Context, root *os.Root, store *git.Store, fixes *change.Change) (writes []write, merged []string, err error) {
	for _, file := range fixes.Files {
		w, edited, err := rebaseFile(ctx, root, store, fixes.Before.Entry(file.New), fixes.After.Entry(file.New))
		if err != nil {
			return nil, nil, fmt.Errorf("%s: %w", text.Name(file.New), err)
		}
		if writes = append(writes, w); edited {
			merged = append(merged, w.Path)
		}
	}
	return writes, merged, nil
}

func rebaseFile(ctx context.Context, root *os.Root, store *git.Store, before, after git.Entry) (w write, edited bool, err error) {
	if w, err = look(root, after.Path); err != nil {
		return w, false, err
	}
	switch w.content, err = store.Read(after.ID); {
	case err != nil, before.Path == "" && w.Was == "", w.Was != "" && bytes.Equal(w.old, w.content):
		return w, false, err
	case before.Path == "":
		return w, false, errors.New("a file of that name is in the way")
	case w.Was == "":
		return w, false, errors.New("it is not in the working tree")
	}
	base, err := store.Read(before.ID)
	if err != nil {
		return w, false, err
	}
	w.content, err = edit.Rebase(base, w.content, w.old, func(base, ours, theirs string) (string, error) {
		edited = base != ours
		return store.Merge(ctx, base, ours, theirs)
	})
	return w, edited, err
}

// The new files wait in a folder of their own, under numbers, beside the list of where they go. The list is written
// last, and is read-only, which no file that came with a repository can be.
const (
	stagingPrefix = archive.ArtifactFolder + "/applying-"
	listName      = "list"
)

// apply replaces the working files, each in one step. On a failure it puts back those that it had replaced.
// If the process is killed between two of them, Resume replaces the rest.
func apply(root *os.Root, writes []write) error {
	dir := stagingPrefix + rand.Text()
	defer root.RemoveAll(dir)
	if err := stageAll(root, dir, writes); err != nil {
		return err
	}
	moved, err := move(root, dir, writes)
	if err == nil {
		return nil
	}
	for _, w := range moved {
		if w.Was == "" {
			err = errors.Join(err, root.Remove(w.Path))
		} else {
			err = errors.Join(err, disk.Write(root, w.Path, w.old, w.mode), root.Chmod(w.Path, w.mode))
		}
	}
	return err
}

func stageAll(root *os.Root, dir string, writes []write) error {
	if err := disk.MakeFolder(root, dir, 0o700); err != nil {
		return err
	}
	for i, w := range writes {
		name := path.Join(dir, strconv.Itoa(i))
		err := disk.Keep(root, name, w.content)
		if err == nil && w.Was != "" {
			err = root.Chmod(name, w.mode)
		}
		if err != nil {
			return err
		}
	}
	var list bytes.Buffer // gob, unlike JSON, keeps a name that is not UTF-8
	if err := gob.NewEncoder(&list).Encode(writes); err != nil {
		return err
	}
	return disk.Write(root, path.Join(dir, listName), list.Bytes(), 0o400)
}

// move puts the files that still wait in their places, unless any of those has changed since it was read.
func move(root *os.Root, dir string, writes []write) (moved []write, err error) {
	var waiting []int
	for i, w := range writes {
		if _, err := root.Lstat(path.Join(dir, strconv.Itoa(i))); err != nil {
			continue
		}
		if now, err := look(root, w.Path); err != nil || now.Was != w.Was {
			return nil, errors.Join(fmt.Errorf("%s has changed meanwhile", text.Name(w.Path)), err)
		}
		waiting = append(waiting, i)
	}
	for _, i := range waiting {
		if err := disk.MakeFolder(root, path.Dir(writes[i].Path), 0o755); err != nil {
			return moved, err
		}
		if err := root.Rename(path.Join(dir, strconv.Itoa(i)), writes[i].Path); err != nil {
			return moved, err
		}
		moved = append(moved, writes[i])
	}
	return moved, nil
}

// Resume finishes applying the fixes of a process that was killed, and says what it did, if anything.
func Resume(worktree string) (notices []string, err error) {
	root, err := os.OpenRoot(worktree)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	dirs, _ := fs.Glob(root.FS(), stagingPrefix+"*") // the pattern is valid
	for _, dir := range dirs {
		list := path.Join(dir, listName)
		if !isSealed(root, list) { // it never began, or another process is still getting ready
			if info, err := root.Lstat(dir); err == nil && info.Mode() == fs.ModeDir|0o700 && time.Since(info.ModTime()) > time.Hour {
				_ = root.RemoveAll(dir) // the next run tries again
			}
			continue
		}
		var writes []write
		data, err := root.ReadFile(list)
		if err = errors.Join(err, gob.NewDecoder(bytes.NewReader(data)).Decode(&writes)); err == nil {
			_, err = move(root, dir, writes)
		}
		notice := "An earlier run was killed while it applied its fixes. They are now all in place."
		if err != nil {
			notice = fmt.Sprintf("An earlier run was killed while it applied its fixes, and some may be missing: %v. Its patch is in %s.", err, archive.ArtifactFolder)
		}
		notices = append(notices, notice)
		if err := root.RemoveAll(dir); err != nil {
			return notices, err
		}
	}
	return notices, nil
}

func isSealed(root *os.Root, name string) bool {
	w, err := look(root, name)
	return err == nil && w.Was != "" && w.mode&0o222 == 0
}
