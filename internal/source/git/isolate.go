package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// The branches of an isolated repository.
const (
	IsolatedBase = "main"
	IsolatedHead = "change"
)

// Isolate makes dir a repository that knows one change and nothing later: its branches are head and the commit at
// which head left base. Nothing is checked out. origin is a URL to fetch from, unless clone lends its objects.
func Isolate(ctx context.Context, dir, origin string, clone *Repo, base, head string, getenv func(string) string) error {
	repo, err := standIn(ctx, dir, origin, map[int]string{40: "sha1", 64: "sha256"}[len(head)], getenv)
	if err != nil {
		return err
	}
	repo.run = repo.run.withoutSettings()
	if clone != nil {
		err = repo.borrow(clone)
	} else if known, _ := repo.Resolve(ctx, "refs/heads/"+IsolatedHead); known == "" {
		_, _, err = (&Store{repo: repo, dir: repo.common, run: repo.run}).Fetch(ctx, Remote{URL: origin}, head, base)
	}
	if err != nil {
		return err
	}
	fork, err := repo.MergeBase(ctx, ID(head), ID(base))
	if err != nil || fork == "" {
		return cmp.Or(err, fmt.Errorf("%s and %s share no history", ID(base).Short(), ID(head).Short()))
	}
	if _, err := repo.run.line(ctx, "symbolic-ref", "HEAD", "refs/heads/nothing"); err != nil {
		return err
	}
	_, err = repo.run.pipe(ctx, fmt.Sprintf("update refs/heads/%s %s\nupdate refs/heads/%s %s\n", IsolatedBase, fork, IsolatedHead, head), "update-ref", "--stdin")
	return err
}

// borrow lets r read another repository's objects, as far back as that one has them.
func (r *Repo) borrow(from *Repo) error {
	if err := os.WriteFile(filepath.Join(r.objects, "info", "alternates"), []byte(from.objects+"\n"), 0o600); err != nil {
		return err
	}
	cuts, err := os.ReadFile(filepath.Join(from.common, "shallow"))
	if errors.Is(err, fs.ErrNotExist) {
		return os.RemoveAll(filepath.Join(r.common, "shallow"))
	}
	return cmp.Or(err, os.WriteFile(filepath.Join(r.common, "shallow"), cuts, 0o600))
}
