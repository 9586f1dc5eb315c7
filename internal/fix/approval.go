package fix

import (
	"fmt"
	"strings"

	"inquest/internal/finding"
	"inquest/internal/text"
)

// approval is what the user said yes to.
type approval struct {
	question string // partly or wholly in a model's words, so it allows no weakening
	weakens  string // the part of it that inquest wrote
}

// approvalOf gives what a yes to one of a result's decisions means.
func approvalOf(d finding.Decision, rounds []finding.Round) approval {
	yes := approval{question: d.Question}
	for _, round := range rounds {
		for _, a := range round.Attempts {
			if a.ID == d.ID && a.Fate == finding.Undecided {
				yes.weakens = a.Weakens
			}
		}
	}
	return yes
}

// andStops comes between the lines that a fix weakens and the tests that then no longer run.
const andStops = "; stops running "

// coversLines reports whether the user saw these very weakenings.
func (yes approval) coversLines(weakens string) bool {
	return yes.weakens == weakens || strings.HasPrefix(yes.weakens, weakens+andStops)
}

// withStops adds to some weakenings every test that no longer runs.
func withStops(weakens string, tests []string) string {
	return weakens + andStops + text.Name(strings.Join(tests, ", "))
}

// askAbout holds a fix back until the user approves how it weakens the tests.
func (a *attempt) askAbout(weakens string) {
	a.Fate, a.Weakens = finding.Undecided, weakens
	a.Reason = fmt.Sprintf("The fix %s, and so may weaken the tests. May it? %s", weakens, a.Summary)
}
