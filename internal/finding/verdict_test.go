package finding

import "testing"

func TestDecide(t *testing.T) {
	reviewed, gap := []File{{Status: Reviewed}}, []Gap{{}}
	one := func(f Finding) []Finding { return []Finding{f} }
	for name, test := range map[string]struct {
		result Result
		want   Verdict
	}{
		"a confirmed design flaw":   {Result{Findings: one(Finding{Severity: High, DesignFlaw: true, Status: Confirmed}), Gaps: gap}, Rethink},
		"an unverified design flaw": {Result{Findings: one(Finding{Severity: High, DesignFlaw: true, Status: Unverified})}, NeedsWork},
		"a minor design flaw":       {Result{Findings: one(Finding{Severity: Medium, DesignFlaw: true, Status: Confirmed}), Files: reviewed}, NeedsAttention},
		"a critical one and a gap":  {Result{Findings: one(Finding{Severity: Critical}), Gaps: gap}, NeedsWork},
		"a medium one and a gap":    {Result{Findings: one(Finding{Severity: Medium}), Gaps: gap, Files: reviewed}, Incomplete},
		"only excluded files":       {Result{Files: []File{{Status: Excluded}}}, NothingToReview},
		"an old defect":             {Result{Findings: one(Finding{Severity: Critical, PreExisting: true}), Files: reviewed}, Ready},
		"a rejected one":            {Result{Rejected: []Rejected{{Finding: Finding{Severity: Critical}}}, Files: reviewed}, Ready},
	} {
		if test.result.Decide(); test.result.Verdict != test.want {
			t.Errorf("%s: got %s, want %s", name, test.result.Verdict, test.want)
		}
	}
}
