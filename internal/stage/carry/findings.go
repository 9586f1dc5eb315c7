package carry

import (
	"maps"
	"slices"

	"inquest/internal/finding"
	"inquest/internal/stage/codemap"
	"inquest/internal/stage/ground"
	"inquest/internal/stage/merge"
)

// Sorted is the findings of this review and the last, by what they need.
type Sorted struct {
	Verify   []finding.Finding // new ones, and earlier ones that an edit may have fixed
	Kept     []finding.Finding // earlier ones that no edit bears on
	Fixed    []finding.Finding
	Rejected []finding.Rejected // earlier ones that no edit bears on
}

// Join relates what reviewers have just raised to the last review's findings. A reviewer's silence fixes nothing:
// an earlier finding stays open until a verifier quotes the fix, or its code has left the change altogether.
func (s *Step) Join(raised []finding.Finding) Sorted {
	if s.last == nil {
		return Sorted{Verify: raised}
	}
	var sorted Sorted
	var doubtful []finding.Finding
	for _, f := range s.last.Findings {
		f.Standing, f.Proof = finding.Open, nil // a proof speaks of one tree
		switch s.fateOf(&f) {
		case kept:
			sorted.Kept = append(sorted.Kept, f)
		case inDoubt:
			doubtful = append(doubtful, f)
		case gone:
			f.Standing, f.Verification = finding.Fixed, finding.Verification{Reason: "Its code is no longer part of the change."}
			sorted.Fixed = append(sorted.Fixed, f)
		case merged:
		}
	}
	for _, x := range s.last.Rejected {
		if _, carried := s.Carried(x.File); carried && x.Outcome == finding.Dismissed {
			x.Proof = nil
			doubtful = append(doubtful, x.Finding) // the decision may have been undone
		} else if carried {
			sorted.Rejected = append(sorted.Rejected, x)
		}
	}

	pointers := make([]*finding.Finding, len(raised))
	for i := range raised {
		pointers[i] = &raised[i]
	}
	merge.Inherit(pointers, slices.Concat(doubtful, sorted.Kept))
	for _, f := range raised {
		same := func(earlier finding.Finding) bool { return earlier.ID == f.ID }
		f.Standing = finding.New
		if i := slices.IndexFunc(doubtful, same); i >= 0 {
			f.Standing = doubtful[i].Standing
			doubtful = slices.Delete(doubtful, i, i+1)
		}
		if !slices.ContainsFunc(sorted.Kept, same) {
			sorted.Verify = append(sorted.Verify, f)
		}
	}
	for _, f := range doubtful {
		f.Status, f.Verification, f.Conflict = finding.Unverified, finding.Verification{}, nil
		sorted.Verify = append(sorted.Verify, f)
	}
	return sorted
}

type fate int

const (
	kept    fate = iota // no edit bears on it
	inDoubt             // a verifier must look again
	gone                // its file is gone, or is as on the base again
	merged              // its code is now the base's, and so not this change's to answer for
)

// fateOf says what the edits since the last review mean for a finding, and moves it to where its code is now.
func (s *Step) fateOf(f *finding.Finding) fate {
	if _, carried := s.Carried(f.File); carried {
		// The fix may be in a caller, or a new test.
		names := slices.Collect(maps.Keys(s.files[f.File].Outline))
		if s.shrunk || slices.ContainsFunc(s.edited, func(lines []string) bool { return codemap.Uses(lines, names) }) {
			return inDoubt
		}
		return kept
	}
	stands := s.follow(f)
	_, wasChanged := s.last.Files[f.File]
	_, exists := s.change.After.Find(f.File)
	switch {
	case s.asked[f.File] && (exists || stands):
		return inDoubt
	case f.Removed && !stands:
		if _, err := ground.Locate(s.change, f.File, f.Evidence, f.Line); err != nil {
			return merged // what it removed is not back
		}
		return gone
	case !stands:
		return gone
	case wasChanged:
		return merged
	case len(s.Ask) == 0 && !s.shrunk:
		return kept
	}
	return inDoubt // it is in code that the change affects from afar
}

// follow finds a finding's quote in its file or, if that is gone, in one that it may have moved to.
func (s *Step) follow(f *finding.Finding) bool {
	places := []string{f.File}
	if _, exists := s.change.After.Find(f.File); !exists && !f.Removed {
		places = nil
		for _, file := range s.Ask {
			places = append(places, file.Path())
		}
	}
	for _, name := range places {
		if quote, err := ground.Locate(s.change, name, f.Evidence, f.Line); err == nil && quote.Removed == f.Removed {
			f.Place, f.Code = quote.Place, quote.Code()
			return true
		}
	}
	return false
}
