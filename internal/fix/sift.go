package fix

import (
	"context"
	"fmt"
	"slices"

	"inquest/internal/finding"
	"inquest/internal/source/edit"
	"inquest/internal/source/git"
)

// batch is some attempts whose edits are made together.
type batch struct {
	attempts []*attempt
	fix      edit.Fix
}

func (b batch) plus(a *attempt) (_ batch, apart bool) {
	fix, apart := b.fix.Join(a.fix)
	if !apart {
		return b, false
	}
	return batch{append(slices.Clone(b.attempts), a), fix}, true
}

// sift keeps the fixes that the tests accept, and gives the tree that has them. It tries them all at once, and only
// if that fails adds them one by one, the gravest finding's first.
func (l *loop) sift(ctx context.Context, attempts []*attempt) (git.ID, error) {
	if len(attempts) == 0 {
		return l.at.tree(), nil
	}
	var kept batch
	for _, a := range attempts {
		kept, _ = kept.plus(a)
	}
	tree, failed, err := l.try(ctx, l.at.tree(), kept)
	if failed != nil {
		tree, kept, err = l.oneByOne(ctx, attempts)
	}
	if err != nil {
		return "", err
	}
	for _, a := range having(attempts, "") {
		if a.Fate = finding.Unconfirmed; !slices.Contains(kept.attempts, a) {
			a.Fate, a.Reason = finding.Deferred, "Another fix changed the same lines."
		}
	}
	return tree, nil
}

func (l *loop) oneByOne(ctx context.Context, attempts []*attempt) (tree git.ID, kept batch, err error) {
	tree = l.at.tree()
	for _, a := range attempts {
		more, apart := kept.plus(a)
		if !apart {
			continue
		}
		next, failed, err := l.try(ctx, tree, more)
		switch {
		case err != nil:
			return "", kept, err
		case failed != nil:
			a.Fate, a.Reason, a.Output = finding.Undone, failed.reason, failed.output
		default:
			tree, kept = next, more
		}
	}
	return tree, kept, nil
}

// failure is why the tests turned a fix down.
type failure struct{ reason, output string }

// try tests a batch against an earlier tree, whose failures are not held against it.
func (l *loop) try(ctx context.Context, earlier git.ID, b batch) (git.ID, *failure, error) {
	tree, err := l.with(ctx, b.fix)
	if err != nil {
		return "", nil, err
	}
	if len(b.attempts) == 1 || earlier != l.at.tree() {
		l.tests.about = "Testing the fix of " + b.attempts[len(b.attempts)-1].finding.Where()
	} else {
		l.tests.about = fmt.Sprintf("Testing %d fixes together", len(b.attempts))
	}
	// Proofs are the narrowest tests of all, and those of earlier rounds must keep passing.
	findings := slices.Clone(l.fixed)
	for _, a := range b.attempts {
		findings = append(findings, a.finding)
	}
	for _, f := range findings {
		if failed, err := l.disproves(ctx, tree, f.ID); failed != nil || err != nil {
			return tree, failed, err
		}
	}
	failed, err := l.tests.regression(ctx, earlier, tree, b.fix)
	return tree, failed, err
}
