package git

import "context"

// CommitAll commits everything in dir to a new branch, starting a repository there if there is none.
// It is for repositories that inquest builds itself, and so ignores the user's settings.
func CommitAll(ctx context.Context, dir, branch, message string, getenv func(string) string) error {
	run := newRunner(dir, getenv).withoutSettings()
	for _, role := range []string{"GIT_AUTHOR_", "GIT_COMMITTER_"} {
		run = run.with(role+"NAME=inquest", role+"EMAIL=inquest@example.com", role+"DATE=2027-01-01T00:00:00Z")
	}
	for _, args := range [][]string{
		{"init", "-q", "--template="},
		{"checkout", "-q", "-b", branch},
		{"add", "--all", "--force"},
		{"commit", "-q", "-m", message},
	} {
		if _, err := run.line(ctx, args...); err != nil {
			return err
		}
	}
	return nil
}
