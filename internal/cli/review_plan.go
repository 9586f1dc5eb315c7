package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"inquest/internal/output/report"
	"inquest/internal/output/style"
	"inquest/internal/review"
)

// announce says what is about to be reviewed, and by whom, before anything is spent.
func (a *app) announce(plan *review.Plan) {
	if !plan.Asks() {
		return
	}
	s, outline := a.screen(a.stderr), plan.Outline()
	var names []string
	for _, reviewer := range outline.Reviewers {
		if !slices.Contains(names, reviewer.Persona) {
			names = append(names, reviewer.Persona)
		}
	}
	fmt.Fprint(a.stderr, row(s, "Change", report.Scope(outline)), row(s, "Panel", strings.Join(names, ", ")), modelRows(s, plan))
	if !plan.Hosted() {
		fmt.Fprint(a.stderr, row(s, "Estimate", estimate(plan)))
	}
}

func row(s style.Screen, label, value string) string {
	return s.Hang(s.Faint(fmt.Sprintf("%-10s", label)), value, nil)
}

// modelRows says which models get the code, and who pays for each.
func modelRows(s style.Screen, plan *review.Plan) string {
	var b strings.Builder
	for _, role := range plan.Roles() {
		b.WriteString(row(s, strings.ToUpper(role.Role[:1])+role.Role[1:], strings.TrimSuffix(role.Model+", "+role.Billing, ", ")))
	}
	return cmp.Or(b.String(), row(s, "Model", cmp.Or(plan.Model, "none is set up; `inquest doctor` says how to get one")))
}

func estimate(plan *review.Plan) string {
	e := plan.Estimate()
	tokens := fmt.Sprintf("%s to %s tokens", style.Tokens(e.Low.Tokens), style.Tokens(e.High.Tokens))
	switch {
	case !plan.Asks():
		return "nothing would be sent to a model"
	case plan.Hosted():
		return tokens + ", on the host agent's own account"
	case e.High.Cost == nil && e.MaxTokens == 0: // the answers are recorded
		return tokens + ", at no cost"
	case e.High.Cost == nil:
		return fmt.Sprintf("%s at an unknown price; it stops at %s", tokens, style.Tokens(e.MaxTokens))
	}
	return fmt.Sprintf("%s to %s (%s); it stops at %s", style.Dollars(*e.Low.Cost), style.Dollars(*e.High.Cost), tokens, style.Dollars(e.MaxCost))
}
