package finding

import "slices"

// Debate sorts the findings of a review by several models, by ID.
type Debate struct {
	Models     []string `json:"models"`      // those that finished reviewing
	Consensus  []string `json:"consensus"`   // raised by more than one
	BlindSpots []string `json:"blind_spots"` // raised by one, and missed by the others
	Disputes   []string `json:"disputes"`    // raised by one and refuted by another
}

// Models lists, once each, the models that raised f.
func (f Finding) Models() []string {
	return distinct(f.RaisedBy, func(s Source) string { return s.Model })
}

// SortDebate fills in Debate, if more than one model finished reviewing.
func (r *Result) SortDebate() {
	finished := slices.DeleteFunc(slices.Clone(r.Reviewers), func(x Reviewer) bool { return !x.Finished })
	d := &Debate{distinct(finished, func(x Reviewer) string { return x.Model }), []string{}, []string{}, []string{}}
	if len(d.Models) < 2 {
		return
	}
	for _, f := range r.Findings {
		if models := f.Models(); len(models) > 1 {
			d.Consensus = append(d.Consensus, f.ID)
		} else if slices.Contains(d.Models, models[0]) {
			d.BlindSpots = append(d.BlindSpots, f.ID)
		}
	}
	for _, x := range r.Rejected {
		if x.Outcome == Refuted && !slices.Equal(x.Models(), []string{x.Verification.Model}) {
			d.Disputes = append(d.Disputes, x.ID)
		}
	}
	r.Debate = d
}

// distinct lists the keys of items, once each, in order.
func distinct[T any](items []T, key func(T) string) []string {
	var keys []string
	for _, item := range items {
		if k := key(item); !slices.Contains(keys, k) {
			keys = append(keys, k)
		}
	}
	return keys
}
