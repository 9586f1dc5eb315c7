package persona

import (
	"cmp"
	"slices"
	"strings"

	"inquest/internal/source/change"
	"inquest/internal/source/filetype"
)

// Choice is a persona on the panel, and why.
type Choice struct {
	Persona
	Why string
}

const (
	lead     = "correctness" // sits on every panel
	minPanel = 3
	maxPanel = 4
)

// Route chooses the panel for some changed files: the lead, the personas with the strongest signals,
// defaults to make up three, and on top of those every added persona that has no routing of its own.
func (s Set) Route(files []change.File) []Choice {
	type candidate struct {
		Choice
		score int
	}
	var panel, always []Choice
	var candidates []candidate
	signals, defaults := readSignals(files), []string{"security", "performance"}
	for _, p := range s.Enabled() {
		switch score, reasons := signals.match(p); {
		case p.Name == lead:
			panel = append(panel, Choice{p, "on every panel"})
		case !p.routed():
			always = append(always, Choice{p, "has no paths or keywords, so joins every panel"})
		case score > 0:
			if slices.Contains(defaults, p.Name) {
				score += keywordScore
			}
			candidates = append(candidates, candidate{Choice{p, strings.Join(reasons, "; ")}, score})
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.score, a.score) })
	for _, c := range candidates {
		// One stray keyword is too little for the last seat.
		if len(panel) < minPanel || len(panel) < maxPanel && c.score > keywordScore {
			panel = append(panel, c.Choice)
		}
	}
	for _, name := range defaults {
		seated := slices.ContainsFunc(panel, func(c Choice) bool { return c.Name == name })
		if !seated && len(panel) < minPanel && !s[name].Disabled {
			panel = append(panel, Choice{s[name], "by default"})
		}
	}
	return append(panel, always...)
}

// Pick chooses personas by name.
func (s Set) Pick(names []string, why string) ([]Choice, error) {
	var panel []Choice
	for _, name := range names {
		p, err := s.Get(name)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(panel, func(c Choice) bool { return c.Name == p.Name }) {
			panel = append(panel, Choice{p, why})
		}
	}
	return panel, nil
}

// Risk ranks a changed file by the harm that a mistake in it could do: code above the rest, and within each,
// by how strongly it calls for the personas that guard against lasting damage.
func (s Set) Risk(file change.File) int {
	signals, risk := readSignals([]change.File{file}), 0
	for _, name := range []string{"security", "database", "privacy"} {
		score, _ := signals.match(s[name])
		risk += score
	}
	if name := file.Path(); !filetype.IsTest(name) && !filetype.IsProse(name) {
		risk += addedScore
	}
	return risk
}
