package report

import (
	"cmp"
	"slices"

	"inquest/internal/finding"
)

// In a file with findings, the lines further than foldMargin from all of them are folded, in runs of foldLeast or more.
const (
	foldMargin = 8
	foldLeast  = 12
)

// fileView is a file's diff with its findings in place.
type fileView struct {
	finding.Patch
	Findings int
	Outside  []cardView // those that no hunk holds
	Hunks    [][]stretch
}

// stretch is a run of lines that is shown or folded as one.
type stretch struct {
	Rows   []row
	Folded bool
}

type row struct {
	finding.DiffLine
	Quoted finding.Severity // of the worst finding that quotes it
	Cards  []cardView       // the findings whose quote ends here
	near   bool
}

func fileViews(r *finding.Result) (flawed, rest []fileView) {
	seen := map[string]bool{}
	for _, f := range r.Findings {
		if !seen[f.File] {
			seen[f.File] = true
			patch := r.Patch(f.File)
			patch.Path = f.File // the change may not have touched it
			flawed = append(flawed, newFileView(patch, where(r.Findings, func(other finding.Finding) bool { return other.File == f.File })))
		}
	}
	for _, path := range r.Paths(finding.Reviewed) {
		if !seen[path] {
			patch := r.Patch(path)
			patch.Path = path // the diff may have gone
			rest = append(rest, newFileView(patch, nil))
		}
	}
	return flawed, rest
}

// newFileView takes findings that are ranked.
func newFileView(patch finding.Patch, findings []finding.Finding) fileView {
	view := fileView{Patch: patch, Findings: len(findings)}
	for _, hunk := range patch.Hunks {
		rows := describe(hunk, func(line finding.DiffLine) row { return row{DiffLine: line, near: view.Findings == 0} })
		findings = slices.DeleteFunc(findings, func(f finding.Finding) bool {
			first, last, ok := hunk.Span(f.Place)
			if ok {
				attach(rows, first, last, f)
			}
			return ok
		})
		view.Hunks = append(view.Hunks, fold(rows))
	}
	view.Outside = describe(findings, func(f finding.Finding) cardView { return cardView{Finding: f} })
	return view
}

// attach marks the rows that f quotes and puts its card under them.
func attach(rows []row, first, last int, f finding.Finding) {
	for i := max(0, first-foldMargin); i <= min(len(rows)-1, last+foldMargin); i++ {
		r := &rows[i]
		r.near = true
		if onItsSide := f.Removed && r.Old > 0 || !f.Removed && r.New > 0; onItsSide && first <= i && i <= last {
			r.Quoted = cmp.Or(r.Quoted, f.Severity)
		}
	}
	rows[last].Cards = append(rows[last].Cards, cardView{Finding: f, InDiff: true})
}

func fold(rows []row) []stretch {
	var all []stretch
	for len(rows) > 0 {
		n := slices.IndexFunc(rows, func(r row) bool { return r.near != rows[0].near })
		if n < 0 {
			n = len(rows)
		}
		all, rows = append(all, stretch{rows[:n], !rows[0].near && n >= foldLeast}), rows[n:]
	}
	return all
}
