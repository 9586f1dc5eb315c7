package suite

import (
	"regexp"
	"slices"
)

// Comparison is an outcome set against the same command's on an earlier version.
type Comparison struct {
	New      []string // fail or do not build, and did not before
	Old      []string // did so before too, or were kept from running by a failure that is gone
	Vanished []string // ran before, and did not run now
	Broke    bool     // the command ended worse than before, whatever the names say
}

// aroundTests is the name of a failure in a package, a fixture or a hook. It is never named when it passes.
var aroundTests = regexp.MustCompile(regexp.QuoteMeta(wholePackage) + `$|\.(?:setUp|tearDown)(?:Class|Module)$|"(?:before|after) (?:all|each)" hook`)

// Compare tells old failures from new ones.
func Compare(baseline, now Outcome) (c Comparison) {
	passedBefore, passedNow := count(baseline.Passed), count(now.Passed)
	failedBefore, failedNow := count(baseline.Failed, baseline.Unbuilt), count(now.Failed)
	named := now.Passed != nil || baseline.Passed != nil // some runners name only the failures
	uncovered := named && !baseline.Partial && cleared(baseline, now)
	for _, name := range slices.Concat(now.Failed, now.Unbuilt) {
		hidden := uncovered && failedNow[name] > 0 && passedBefore[name] == 0 && !aroundTests.MatchString(name)
		if hidden || failedBefore[name] > 0 && passedNow[name] >= passedBefore[name] {
			c.Old = append(c.Old, name)
		} else {
			c.New = append(c.New, name)
		}
	}
	if named && !now.Partial {
		for _, name := range sorted(slices.Concat(baseline.Passed, baseline.Failed)) {
			if failedNow[name] == 0 && passedNow[name] < max(1, passedBefore[name]) && !aroundTests.MatchString(name) {
				c.Vanished = append(c.Vanished, name)
			}
		}
	}
	order := []Status{Passed, Failed, Broken, TimedOut}
	c.Broke = slices.Index(order, now.Status) > slices.Index(order, baseline.Status)
	return c
}

// cleared reports whether a failure that kept tests from running in the baseline is gone.
func cleared(baseline, now Outcome) bool {
	left := count(now.Failed, now.Unbuilt)
	return slices.ContainsFunc(baseline.Unbuilt, func(name string) bool { return left[name] == 0 }) ||
		slices.ContainsFunc(baseline.Failed, func(name string) bool { return left[name] == 0 && (baseline.Aborted || aroundTests.MatchString(name)) })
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
