package review

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"inquest/internal/finding"
	"inquest/internal/model/backend"
)

// DefaultDebaters asks for GPT and Gemini where they are set up. It must be the only entry of Request.Debate.
const DefaultDebaters = "default"

// engageDebaters opens the models that get the briefing beside the panel.
// A default one that is not set up is skipped; a named one becomes a gap.
func (c *cast) engageDebaters(ctx context.Context) error {
	names := c.review.Request.Debate
	byDefault := slices.Equal(names, []string{DefaultDebaters})
	if byDefault {
		names = slices.DeleteFunc([]string{backend.GPT, backend.Gemini}, func(family string) bool { return family == backend.Family(c.name) })
	}
	for _, name := range names {
		model := strings.TrimSpace(name)
		if family := strings.ToLower(model); family == backend.GPT || family == backend.Gemini {
			model = c.env.Find(ctx, func(other string) bool { return backend.Family(other) == family })
		}
		if model == "" && byDefault {
			c.notices = append(c.notices, "No "+name+" model is set up, so it is left out of the debate.")
			continue
		}
		debater, err := c.open(ctx, cmp.Or(model, map[string]string{backend.GPT: "openai"}[name], name))
		switch {
		case errors.Is(err, backend.ErrUnknown):
			return err
		case err != nil:
			c.failures[name], c.absent = err, append(c.absent, name)
		case !slices.Contains(c.debaters, debater):
			c.debaters = append(c.debaters, debater)
		}
	}
	return nil
}

// challenger picks the model that tries to refute a finding: the user's verifier, or in a debate one that did not
// raise it, of another family if there is one. A debater that failed as a reviewer is not asked again.
func (r *run) challenger(f finding.Finding) *player {
	if r.cast.verifier != nil || r.cast.debaters == nil {
		return cmp.Or(r.cast.verifier, r.cast.lead)
	}
	candidates := slices.DeleteFunc(append([]*player{r.cast.lead}, r.cast.debaters...), func(p *player) bool {
		return !slices.ContainsFunc(r.result.Reviewers, func(x finding.Reviewer) bool { return x.Model == p.Name && x.Finished })
	})
	for _, identity := range []func(string) string{backend.Family, strings.ToLower} {
		for _, p := range candidates {
			if !slices.ContainsFunc(f.RaisedBy, func(s finding.Source) bool { return identity(s.Model) == identity(p.Name) }) {
				return p
			}
		}
	}
	return append(candidates, r.cast.lead)[0]
}
