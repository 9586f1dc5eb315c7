// Package check finds the defects that need no model. It looks at excluded files too.
package check

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"inquest/internal/finding"
	"inquest/internal/source/change"
	"inquest/internal/source/filetype"
	"inquest/internal/source/redact"
	"inquest/internal/source/snapshot"
	"inquest/internal/stage/ground"
	"inquest/internal/text"
)

// Checker stands where a model's name would, in the findings of this package.
const Checker = finding.Checker

// Run checks every changed file. Its findings are confirmed.
func Run(c *change.Change) ([]finding.Finding, error) {
	var found []finding.Finding
	for _, file := range c.Files {
		if entry := c.After.Entry(file.New); entry.Path == "" || entry.ID == c.Before.Entry(file.New).ID {
			continue // deleted, or its edits were left out of the tree
		}
		before, after, err := c.Versions(file)
		switch {
		case errors.Is(err, snapshot.SecretFile):
			found = append(found, secretFile(c, file)...)
		case snapshot.IsUnreadable(err):
		case err != nil:
			return nil, err
		default:
			found = slices.Concat(found, addedSecrets(c, file, before, after), conflictMarkers(file, before, after))
		}
	}
	for i := range found {
		found[i].Identify()
	}
	return found, nil
}

// confirmed fills in what all of this package's findings share. A finding about a whole file has no line.
func confirmed(f finding.Finding, check, reason string, code *snapshot.File) finding.Finding {
	f.Status, f.Confidence, f.EndLine, f.Evidence = finding.Confirmed, finding.Sure, max(f.Line, f.EndLine), text.Name(f.File)
	if f.Line > 0 {
		f.Evidence = text.Clip(strings.TrimSpace(code.Lines[f.Line-1]), 400)
		f.Code, f.Cell = ground.Excerpt(code, f.Line, f.EndLine), snapshot.Cell(f.File, code, f.Line)
	}
	f.RaisedBy = []finding.Source{{Persona: check, Model: Checker, Title: f.Title}}
	f.Verification = finding.Verification{Model: Checker, Reason: reason, Evidence: f.Evidence}
	return f
}

const rotate = "Anyone who can read the repository or its history can use it."

func secretFile(c *change.Change, file change.File) []finding.Finding {
	if filetype.IsSecret(file.Old) || c.After.Entry(file.New).Size == 0 || !filetype.IsSecret(file.New) {
		return nil
	}
	severity := finding.High
	if filetype.IsTest(file.New) || filetype.MayBePublic(file.New) {
		severity = finding.Medium
	}
	return []finding.Finding{confirmed(finding.Finding{
		Title: "A secret file is added to git", Severity: severity, Category: "security", Kind: "secret",
		Place:          finding.Place{File: file.New},
		RootCause:      "A file of this name usually holds credentials, and git now tracks it. Its content was not sent to any model.",
		Impact:         rotate,
		Recommendation: "Remove it with `git rm --cached`, add it to .gitignore, and replace the credentials if it was pushed.",
	}, "secret check", "The file's name is that of a credentials file.", nil)}
}

func addedSecrets(c *change.Change, file change.File, before, after *snapshot.File) []finding.Finding {
	seen := map[string]bool{}
	for _, secret := range slices.Concat(before.Secrets, c.Before.SecretsInOutput(file.Old)) {
		seen[secret.Digest] = true
	}
	var found []finding.Finding
	for _, secret := range slices.Concat(after.Secrets, c.After.SecretsInOutput(file.New)) {
		// Lock files, bundles and saved output are full of hashes beside telling names.
		if seen[secret.Digest] || secret.Guess && (file.Excluded != "" || secret.Line == 0) {
			continue
		}
		seen[secret.Digest] = true
		found = append(found, confirmed(finding.Finding{
			Title:    fmt.Sprintf("A secret is added to the code (%s)", secret.Rule),
			Severity: secretSeverity(file.New, secret), Category: "security", Kind: "secret",
			Place:          finding.Place{File: file.New, Line: secret.Line},
			RootCause:      fmt.Sprintf("The change adds a credential here (fingerprint %.4s). It was masked before anything was sent to a model.", secret.Digest),
			Impact:         rotate,
			Recommendation: "Read it from the environment or a secret store, and replace it if it was pushed.",
		}, "secret check", "The value matches the rule "+secret.Rule+".", after))
	}
	return found
}

// secretSeverity is lower for a value that only looks like a secret, above all where people make them up.
func secretSeverity(name string, secret redact.Secret) finding.Severity {
	switch {
	case !secret.Guess:
		return finding.Critical
	case filetype.IsTest(name) || filetype.IsProse(name) || filetype.IsTemplate(name):
		return finding.Low
	}
	return finding.High
}

var marker = regexp.MustCompile(`^(?:<{7}|>{7})(?: |$)`)

// conflictMarkers reports the first marker that the change adds to a file.
func conflictMarkers(file change.File, before, after *snapshot.File) []finding.Finding {
	old := map[string]int{}
	for _, line := range before.Lines {
		if marker.MatchString(line) {
			old[line]++
		}
	}
	fenced := false
	for i, line := range after.Lines {
		// A document may show a conflict as an example.
		if filetype.IsProse(file.New) && strings.HasPrefix(line, "```") {
			fenced = !fenced
		}
		if fenced || !marker.MatchString(line) {
			continue
		}
		if old[line]--; old[line] < 0 {
			return []finding.Finding{confirmed(finding.Finding{
				Title: "A merge conflict marker is left in the file", Severity: finding.High, Category: "correctness", Kind: "logic",
				Place:          finding.Place{File: file.New, Line: i + 1},
				RootCause:      "A merge conflict was saved without being resolved.",
				Impact:         "The file will not parse, or holds both versions at once.",
				Recommendation: "Keep the right version, and delete the marker lines here and further down.",
			}, "conflict check", "The line is one of git's conflict markers.", after)}
		}
	}
	return nil
}

// Repeats reports whether a reviewer's finding says what a check has already established.
func Repeats(f, checked finding.Finding) bool {
	if f.File != checked.File || f.Removed || checked.Line < f.Line || checked.Line > f.EndLine {
		return false
	}
	return f.Kind == "secret" && checked.Kind == "secret" || marker.MatchString(f.Evidence) && marker.MatchString(checked.Evidence)
}
