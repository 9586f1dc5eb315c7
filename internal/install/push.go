package install

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"inquest/internal/source/git"
)

// Push is what one ref would bring to the remote.
type Push struct {
	Ref     string   // on the remote
	Targets []string // that together cover it
	Skipped string   // why there are none
}

// ReadPushes reads what git gives a pre-push hook: the remote's name, and a line for each ref.
func ReadPushes(ctx context.Context, repo *git.Repo, remote, lines string) ([]Push, error) {
	var pushes []Push
	for line := range strings.Lines(lines) {
		// The first field is the source as it was typed, which may hold spaces.
		fields := strings.Fields(line)
		if len(fields) < 4 {
			return nil, fmt.Errorf("%q is not a line that git gives a pre-push hook", line)
		}
		fields = fields[len(fields)-3:]
		push, err := readPush(ctx, repo, remote, fields[0], fields[1], fields[2])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", push.Ref, err)
		}
		pushes = append(pushes, push)
	}
	return pushes, nil
}

func readPush(ctx context.Context, repo *git.Repo, remote, pushed, ref, replaced string) (Push, error) {
	switch {
	case strings.Trim(pushed, "0") == "":
		return Push{Ref: ref, Skipped: "it is being deleted"}, nil
	case strings.HasPrefix(ref, "refs/notes/"):
		return Push{Ref: ref, Skipped: "it holds notes"}, nil
	}
	head, err := repo.Resolve(ctx, pushed)
	if err != nil || head == "" {
		return Push{Ref: ref, Skipped: "it is not a commit"}, err
	}
	old, err := repo.Resolve(ctx, replaced) // none for a new ref, or a commit that was never fetched
	if err != nil {
		return Push{Ref: ref}, err
	}
	base, err := published(ctx, repo, remote, head, old)
	switch {
	case err != nil || base == head:
		return Push{Ref: ref, Skipped: "it brings no new commit"}, err
	case base != "":
		return Push{Ref: ref, Targets: []string{string(base + ".." + head)}}, nil
	}
	// A range cannot start before the first commit, so that one is reviewed by itself.
	first, err := firstCommit(ctx, repo, head)
	push := Push{Ref: ref, Targets: []string{string(first)}}
	if first != head {
		push.Targets = append(push.Targets, string(first+".."+head))
	}
	return push, err
}

// published gives the commit after which head is new: the ref's old one if this is a fast-forward, or else the newest
// that the remote is known to have, or else that any remote has. It is "" if all of head's history is new.
func published(ctx context.Context, repo *git.Repo, remote string, head, old git.ID) (git.ID, error) {
	known := map[git.ID]bool{}
	if old != "" {
		if shared, err := repo.MergeBase(ctx, head, old); err != nil || shared == old {
			return shared, err
		}
		known[old] = true
	}
	refs, err := repo.Branches(ctx)
	if err != nil {
		return "", err
	}
	for _, prefix := range []string{"refs/remotes/" + remote + "/", "refs/remotes/"} {
		for name, ref := range refs {
			if strings.HasPrefix(name, prefix) {
				known[ref.Commit] = true
			}
		}
		if len(known) > 0 {
			return repo.MergeBase(ctx, head, slices.Sorted(maps.Keys(known))...)
		}
	}
	return "", nil
}

func firstCommit(ctx context.Context, repo *git.Repo, commit git.ID) (git.ID, error) {
	store, err := repo.NewStore(ctx)
	if err != nil {
		return "", err
	}
	defer store.Close()
	for {
		_, parent, err := store.Commit(commit)
		if err != nil || parent == "" {
			return commit, err
		}
		commit = parent
	}
}
