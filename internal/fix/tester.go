package fix

import (
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"sync"

	"inquest/internal/finding"
	"inquest/internal/model/agent/host"
	"inquest/internal/source/edit"
	"inquest/internal/source/git"
	"inquest/internal/suite"
	"inquest/internal/text"
)

// maxOutput is how much of what a command printed is kept.
const maxOutput = 4000

// tester runs each command once on each tree. With a host agent it keeps what it learns until the loop ends, and no
// longer: the next loop may find other dependencies installed.
type tester struct {
	runner  *suite.Runner
	scratch *host.Exchange // or nil
	tell    func(Tone, string)
	about   string // a heading for the next command that really runs

	start    git.ID
	commands []suite.Command // all the tests and the lint
	copy     *suite.Copy
	copied   git.ID // the tree that copy holds

	mu    sync.Mutex // proofs are kept by several tasks at once
	known map[string][]byte
}

func newTester(runner *suite.Runner, scratch *host.Exchange, tell func(Tone, string)) *tester {
	return &tester{runner: runner, scratch: scratch, tell: tell, known: map[string][]byte{}}
}

func (t *tester) close() {
	if t.copy != nil {
		_ = t.copy.Close() // the next copy clears what is left
		t.copy = nil
	}
}

// key names a question about a tree.
func (t *tester) key(tree git.ID, question ...string) string {
	return text.Digest(append([]string{string(tree), t.runner.Test}, question...)...)[:24]
}

// recall reads what keep stored, and reports whether there was anything.
func recall[T any](t *tester, key string, value *T) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.known[key] == nil && t.scratch != nil {
		t.known[key] = t.scratch.Note(key)
	}
	return json.Unmarshal(t.known[key], value) == nil
}

func keep[T any](t *tester, key string, value T) (err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.known[key], err = json.Marshal(value); err == nil && t.scratch != nil {
		err = t.scratch.SaveNote(key, t.known[key])
	}
	return err
}

// learn gives what work finds out in a copy of a tree, unless the same question has been answered.
func learn[T any](ctx context.Context, t *tester, tree git.ID, question []string, work func(*suite.Copy) (T, error)) (value T, err error) {
	key := t.key(tree, question...)
	if recall(t, key, &value) {
		return value, nil
	}
	if t.copy == nil || t.copied != tree {
		t.close()
		if t.copy, err = t.runner.Copy(ctx, tree); err != nil {
			return value, err
		}
		t.copied = tree
	}
	if value, err = work(t.copy); err != nil {
		return value, err
	}
	return value, keep(t, key, value)
}

// find gives the commands for some files of a tree: either the narrow ones, or all the others.
func (t *tester) find(ctx context.Context, tree git.ID, files []string, narrow bool) ([]suite.Command, error) {
	commands, err := learn(ctx, t, tree, append([]string{"commands"}, files...), func(c *suite.Copy) ([]suite.Command, error) { return c.Commands(files), nil })
	return slices.DeleteFunc(commands, func(c suite.Command) bool { return (c.Role == suite.Narrow) != narrow }), err
}

// cover adds the commands of the projects that hold some files. They are found in the tree as it began, so that no fix chooses its own.
func (t *tester) cover(ctx context.Context, files []string) error {
	commands, err := t.find(ctx, t.start, files, false)
	for _, command := range commands {
		if !slices.ContainsFunc(t.commands, func(c suite.Command) bool { return c.String() == command.String() }) {
			t.commands = append(t.commands, command)
		}
	}
	return err
}

// run gives a command's outcome on a tree. Only another occasion runs it again.
func (t *tester) run(ctx context.Context, tree git.ID, command suite.Command, occasion string) (suite.Outcome, error) {
	return learn(ctx, t, tree, []string{"run", command.String(), occasion}, func(c *suite.Copy) (suite.Outcome, error) {
		t.announce()
		outcome, err := c.Run(ctx, command)
		if err != nil {
			return outcome, err
		}
		return t.show(outcome, occasion), nil
	})
}

func (t *tester) announce() {
	if t.about != "" {
		t.tell(Heading, t.about)
		t.about = ""
	}
}

// show tells the user of an outcome, and cuts its output down to what is worth keeping.
func (t *tester) show(outcome suite.Outcome, occasion string) suite.Outcome {
	t.tell(toneOf(outcome.Status == suite.Passed), occasion+t.runner.Redactor.String(outcome.String()))
	outcome.Output = outcome.Excerpt(maxOutput)
	return outcome
}

// checks runs all the tests and the lint.
func (t *tester) checks(ctx context.Context, tree git.ID) (checks []finding.Check, err error) {
	for _, command := range t.commands {
		outcome, err := t.run(ctx, tree, command, "")
		if err != nil {
			return checks, err
		}
		check := finding.Check{Command: t.runner.Redactor.String(command.String()), Passed: outcome.Status == suite.Passed}
		if !check.Passed {
			check.Failures, check.Output = slices.Concat(outcome.Failed, outcome.Unbuilt), outcome.Output
		}
		checks = append(checks, check)
	}
	return checks, nil
}

// regression finds something that works in the earlier tree and not in the one with a fix. The narrowest tests go first.
func (t *tester) regression(ctx context.Context, earlier, tree git.ID, fix edit.Fix) (*failure, error) {
	if err := t.cover(ctx, fix.Files()); err != nil {
		return nil, err
	}
	narrow, err := t.find(ctx, tree, fix.Files(), true)
	if err != nil {
		return nil, err
	}
	for _, command := range slices.Concat(narrow, t.commands) {
		now, err := t.run(ctx, tree, command, "")
		if err != nil {
			return nil, err
		}
		if command.Role == suite.Narrow && now.Status == suite.Passed {
			continue
		}
		// A test file that the fix adds has no past to excuse it.
		if command.Role == suite.Narrow && slices.ContainsFunc(command.Args, func(arg string) bool { return fix.Creates(path.Join(command.Dir, arg)) }) {
			return &failure{now.String(), now.Output}, nil
		}
		if failed, err := t.worse(ctx, earlier, now); failed != nil || err != nil {
			return failed, err
		}
	}
	return nil, nil
}

// worse sets an outcome against the earlier tree's. Before it blames a fix, it makes sure that the earlier one still holds.
func (t *tester) worse(ctx context.Context, earlier git.ID, now suite.Outcome) (*failure, error) {
	before, err := t.run(ctx, earlier, now.Command, "")
	comparison := suite.Compare(before, now)
	if err != nil || !comparison.Worse() {
		return nil, err
	}
	t.close() // a used copy may hold what the first run left
	again, err := t.run(ctx, earlier, now.Command, "without the fix, ")
	switch {
	case err != nil:
		return nil, err
	case suite.Compare(before, again).Worse():
		return nil, ending{
			finding.VerificationFailure, fmt.Sprintf("The tests give different results on the same code: now %s", again),
			[]string{"Mend the unsteady tests, or name steady ones with --test CMD."},
		}
	case now.Status == suite.Passed:
		return &failure{fmt.Sprintf("`%s` no longer runs %s", now.Command, text.List(comparison.Vanished, 5)), now.Output}, nil
	}
	return &failure{now.String(), now.Output}, nil
}
