package target

import (
	"cmp"
	"context"
	"fmt"
	"strings"
)

// revision resolves a branch, a commit or a range.
func (r *resolver) revision(ctx context.Context, spec Spec) error {
	name := spec.Revision
	if from, to, ok := strings.Cut(name, ".."); ok {
		to, merged := strings.CutPrefix(to, ".")
		return r.span(ctx, cmp.Or(from, "HEAD"), cmp.Or(to, "HEAD"), merged)
	}
	commit, branch, err := r.lookUp(ctx, name)
	if err != nil {
		return err
	}
	if branch != "" || spec.Base != "" {
		if name == "HEAD" {
			branch = r.checkout.name
		}
		head := tip{cmp.Or(branch, name), commit}
		r.target.Label, r.target.Topic = head.name, cmp.Or(branch, commit.Short())
		base, err := r.sinceBase(ctx, head)
		if err != nil {
			return err
		}
		return r.between(ctx, base, head)
	}
	_, parent, err := r.store.Commit(commit)
	if err != nil {
		return err
	}
	r.target.Label, r.target.Topic = "commit "+commit.Short(), commit.Short()
	return r.between(ctx, tip{"parent", parent}, tip{name, commit})
}

// span resolves A..B, or A...B if merged, as git diff does.
func (r *resolver) span(ctx context.Context, from, to string, merged bool) (err error) {
	base, head := tip{name: from}, tip{name: to}
	if base.commit, _, err = r.lookUp(ctx, from); err != nil {
		return err
	}
	var branch string
	if head.commit, branch, err = r.lookUp(ctx, to); err != nil {
		return err
	}
	r.target.Label, r.target.Topic = from+".."+to, cmp.Or(branch, head.commit.Short())
	fork, err := r.fork(ctx, head, base)
	switch {
	case merged && err != nil:
		return err
	case merged:
		r.target.Label, base.commit = from+"..."+to, fork
	case err == nil && fork != base.commit:
		r.notice(fmt.Sprintf("%s has commits that %s lacks, and they show as undone; %[1]s...%[2]s leaves them out.", from, to))
	}
	return r.between(ctx, base, head)
}
