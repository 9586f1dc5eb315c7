package cli

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"inquest/internal/finding"
	"inquest/internal/model/agent/host"
	"inquest/internal/output/report"
	"inquest/internal/output/style"
	"inquest/internal/review"
	"inquest/internal/source/filetype"
	"inquest/internal/text"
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

// dryRunJSON is what --dry-run prints as JSON. A file's status is the one that it would get.
type dryRunJSON struct {
	Tool      string             `json:"tool"`
	DryRun    bool               `json:"dry_run"`
	Mode      finding.Mode       `json:"mode"`
	Target    finding.Target     `json:"target"`
	Files     []finding.File     `json:"files"`
	Reviewers []finding.Reviewer `json:"reviewers"`
	Models    []review.Role      `json:"models"`
	Estimate  review.Estimate    `json:"estimate"`
	Notices   []string           `json:"notices"`
}

func (a *app) dryRun(o *output, plan *review.Plan) error {
	r := plan.Outline()
	return a.emit(o, func(w io.Writer, s style.Screen) error {
		if o.Format == report.JSON {
			return report.WriteJSON(w, dryRunJSON{
				"inquest", true, r.Mode, r.Target, finding.List(r.Files), finding.List(r.Reviewers), finding.List(plan.Roles()), plan.Estimate(), finding.List(r.Notices),
			})
		}
		var b strings.Builder
		b.WriteString(s.Hang(s.Faint(filetype.TextMark), "dry run of a "+report.Heading(r), s.Bold) + s.Hang("", report.Scope(r), s.Faint))
		b.WriteString("\n" + s.Bold("Files") + "\n")
		for _, file := range r.Files {
			switch {
			case file.Carried:
				b.WriteString(s.Hang("  ", text.Name(file.Path)+" (carried over)", s.Faint))
			case file.Status == finding.Reviewed:
				fmt.Fprintf(&b, "  %s\n", text.Name(file.Path))
			default:
				b.WriteString(s.Hang("  ", fmt.Sprintf("%s (%s: %s)", text.Name(file.Path), file.Status, file.Reason), s.Faint))
			}
		}
		b.WriteString("\n" + s.Bold("Reviewers") + "\n" + reviewerRows(s, r.Reviewers, plan.Model) + "\n")
		b.WriteString(modelRows(s, plan) + row(s, "Estimate", estimate(plan)))
		for _, notice := range r.Notices {
			b.WriteString(s.Hang(s.Warn("Note      "), notice, nil))
		}
		_, err := io.WriteString(w, b.String())
		return err
	})
}

func reviewerRows(s style.Screen, reviewers []finding.Reviewer, usualModel string) string {
	var b strings.Builder
	for _, r := range reviewers {
		why := r.Why
		if r.Pass > 0 {
			why = fmt.Sprintf("pass %d; %s", r.Pass, why)
		}
		if reviewers[len(reviewers)-1].Part > 1 {
			why = fmt.Sprintf("part %d; %s", r.Part, why)
		}
		if r.Model != cmp.Or(usualModel, review.None) {
			why += "; on " + r.Model
		}
		b.WriteString(s.Hang(fmt.Sprintf("  %-14s ", r.Persona), why, s.Faint))
	}
	return b.String()
}

// pendingJSON is what a run that waits for the host agent prints as JSON.
type pendingJSON struct {
	Tool    string         `json:"tool"`
	Run     string         `json:"run,omitempty"`
	Resume  string         `json:"resume,omitempty"`
	Pending []host.Pending `json:"pending"`
}

// handOver tells the host agent what it has to do. That is no result, so it goes to standard output whatever --output says.
// run is "" for work that only the same command resumes.
func (a *app) handOver(o *output, run string, pending []host.Pending) error {
	resume, next := "", "Then run the same command again."
	if run != "" {
		resume = "inquest review --resume " + run + o.asFlags()
		next = "Then run the same command again or, if files may have changed meanwhile:\n  " + resume
	}
	if o.Format == report.JSON {
		return cmp.Or[error](report.WriteJSON(a.stdout, pendingJSON{"inquest", run, resume, pending}), exitPending)
	}
	s := a.screen(a.stdout)
	fmt.Fprintf(a.stdout, "%s%s\n\n", s.Faint(filetype.TextMark), s.Bold("waiting for "+text.Count(len(pending), "answer")))
	fmt.Fprint(a.stdout, s.Hang("", "For each task, follow its prompt file and write the answer file. Give each task to a fresh "+
		"sub-agent if you can: they may run in parallel, and must not see each other's work. If your file tools refuse what git ignores, use the shell.", nil))
	for _, task := range pending {
		fmt.Fprintf(a.stdout, "\n%s\n  prompt  %s\n  answer  %s\n", s.Bold(task.Task), task.Prompt, task.Answer)
		if task.Problem != "" {
			fmt.Fprint(a.stdout, s.Hang(s.Warn("  redo    "), task.Problem, nil))
		}
	}
	fmt.Fprintf(a.stdout, "\n%s\n", next)
	return exitPending
}
