package suite

import (
	"fmt"
	"slices"
	"strings"

	"inquest/internal/sandbox"
	"inquest/internal/text"
)

// Status is how a command ended.
type Status string

// The statuses.
const (
	Passed   Status = "passed"
	Failed   Status = "failed"
	Broken   Status = "could not run" // a program or a dependency is missing, or the code does not build
	TimedOut Status = "timed out"
)

// Outcome is what one command said. All of it is masked.
type Outcome struct {
	Command Command
	Status  Status
	Passed  []string // the names of tests, sorted, where the output gives them
	Failed  []string // likewise; for lint, its complaints without their line numbers
	Unbuilt []string // the packages and files whose tests did not build or load
	Output  string   // up to 256 KiB of it; see Excerpt
	Cut     bool     // the output was too long even to read every name from
}

// The codes with which a shell says that it could not start a program.
const cannotExecute, notFound = 126, 127

func judge(command Command, result sandbox.Result) Outcome {
	o := Outcome{Command: command, Output: result.Output, Cut: result.Cut}
	if command.Role == Lint {
		o.Failed = complaints(result.Output)
	} else {
		o.Passed, o.Failed, o.Unbuilt = parse(result.Output)
	}
	switch {
	case result.TimedOut:
		o.Status = TimedOut
	case result.Code == 0 && (command.Role == Lint || o.Failed == nil && o.Unbuilt == nil):
		o.Status, o.Failed = Passed, nil
	case result.Code == 0 && command.Args[0] != sandbox.Shell("")[0]:
		// A test may print what looks like a failure. Only a shell line, such as one with a pipe, can lose a real one's code.
		o.Status, o.Failed, o.Unbuilt = Passed, nil, nil
	case o.Failed != nil:
		o.Status = Failed
	case o.Passed == nil && (o.Unbuilt != nil || result.Code == cannotExecute || result.Code == notFound || cannotRun.MatchString(result.Output)):
		o.Status = Broken
	default:
		o.Status = Failed
	}
	return o
}

// String says in one line how the command ended. It holds no timing.
func (o Outcome) String() string {
	if names := slices.Concat(o.Failed, o.Unbuilt); names != nil {
		return fmt.Sprintf("`%s` %s: %s", o.Command, o.Status, text.List(names, 5))
	}
	return fmt.Sprintf("`%s` %s", o.Command, o.Status)
}

// Excerpt is the start and the end of the output in about limit bytes, without the tests that passed, and without the
// timings and addresses in which two runs differ.
func (o Outcome) Excerpt(limit int) string {
	return shorten(strings.TrimSpace(steady(withoutNoise(o.Output))), limit)
}

func withoutNoise(output string) string {
	return strings.Join(slices.DeleteFunc(text.Lines(output), noise.MatchString), "\n")
}

// shorten leaves out the middle of a text. It cuts between words, since half a secret would not be masked.
func shorten(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	const spaces = " \t\n"
	head, tail := s[:limit/2], s[len(s)-limit/2:]+"\n"
	return head[:max(0, strings.LastIndexAny(head, spaces))] + "\n[…]\n" + strings.TrimSpace(tail[strings.IndexAny(tail, spaces):])
}

// Comparison is an outcome set against the same command's on an earlier version.
type Comparison struct {
	New      []string // fail or do not build, and did not before
	Old      []string // did so before too
	Vanished []string // ran before, and did not run now
	Broke    bool     // the command ended worse than before, whatever the names say
}

// Compare tells old failures from new ones.
func Compare(baseline, now Outcome) (c Comparison) {
	passedBefore, passedNow := count(baseline.Passed), count(now.Passed)
	failedBefore, failedNow := count(baseline.Failed, baseline.Unbuilt), count(now.Failed)
	for _, name := range slices.Concat(now.Failed, now.Unbuilt) {
		if failedBefore[name] > 0 && passedNow[name] >= passedBefore[name] {
			c.Old = append(c.Old, name)
		} else {
			c.New = append(c.New, name)
		}
	}
	// Some runners name only the failures, so a failure that is gone has vanished only where passes are named.
	expected := baseline.Passed
	if now.Passed != nil || baseline.Passed != nil {
		expected = slices.Concat(expected, baseline.Failed)
	}
	for _, name := range sorted(expected) {
		if failedNow[name] == 0 && passedNow[name] < max(1, passedBefore[name]) && !now.Cut && !strings.HasSuffix(name, wholePackage) {
			c.Vanished = append(c.Vanished, name)
		}
	}
	order := []Status{Passed, Failed, Broken, TimedOut}
	c.Broke = slices.Index(order, now.Status) > slices.Index(order, baseline.Status)
	return c
}

func count(lists ...[]string) map[string]int {
	all := map[string]int{}
	for _, name := range slices.Concat(lists...) {
		all[name]++
	}
	return all
}

// Worse reports whether anything that worked no longer does. Where both runs failed and named nothing, it cannot tell.
func (c Comparison) Worse() bool { return c.Broke || c.New != nil || c.Vanished != nil }
