package edit

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"inquest/internal/source/filetype"
	"inquest/internal/text"
)

var (
	// harmless is a line that a test can lose and still check as much.
	harmless = regexp.MustCompile(`^\s*(?:$|//|#(?:\s|$)|import\b|from \S+ import\b|use \S+;|"[\w./-]+"$|(?:const|let|var) .*= require\()`)
	// inlineTest is a line of a test that lives among the code, as Rust's do.
	inlineTest = regexp.MustCompile(`#\[(?:\w+::)?test\b|#\[cfg\(test\)\]|\bassert_(?:eq|ne)!|^\s*>>> `)
	// silences is a line that turns a test off, or the linter.
	silences = regexp.MustCompile(`#\[ignore\b|\bnolint\b|\bnoqa\b|eslint-disable|@ts-(?:ignore|nocheck)|#\s*type:\s*ignore`)
	skips    = regexp.MustCompile(`(?i)\.(?:skip\w*|only|todo|xfail|expectedFailure|importorskip)\b|@(?:skip|ignore|disabled)|\bskip(?:test|:)|` +
		`\bx(?:it|test|describe)\(|//go:build|\b_?exit\(|collect_ignore|pytest_\w+\(|\bTestMain\(`)
	leaves  = regexp.MustCompile(`^\s*(?:if .*)?\b(?:return|continue)\b(?: None| nil)?;?\s*}?$`)
	defines = regexp.MustCompile(`^\s*(?:(?:async )?(?:func|def|fn|function)\b|(?:it|test|describe|t\.Run)\()`)

	// harness is a file that says which tests and checks run. In a manifest, only some lines do.
	harness     = regexp.MustCompile(`(?i)(?:^|/)(?:(?:gnu)?makefile|conftest\.py|pytest\.ini|tox\.ini|\.?ruff\.toml|\.flake8|\.golangci\.\w+|\.eslintrc[\w.]*|\.mocharc\.\w+|(?:jest|vitest|eslint)\.config\.\w+)$`)
	manifest    = regexp.MustCompile(`(?:^|/)(?:package\.json|pyproject\.toml|setup\.cfg|Cargo\.toml)$`)
	harnessLine = regexp.MustCompile(`(?i)test|lint|ruff|ignore|exclude|addopts|select`)
)

// Weakens says how the fix may make the tests or the linter check less, or gives "". It errs towards saying so:
// only adding tests is taken to be safe.
func (f Fix) Weakens() string {
	for _, s := range f {
		name, isTest := text.Name(s.file), filetype.IsTest(s.file)
		lost := slices.DeleteFunc(slices.Clone(s.removed), func(l string) bool { return harmless.MatchString(l) || slices.Contains(s.added, l) })
		gained := slices.DeleteFunc(slices.Clone(s.added), func(l string) bool { return slices.Contains(s.removed, l) })
		if harness.MatchString(s.file) || manifest.MatchString(s.file) && slices.ContainsFunc(slices.Concat(lost, gained), harnessLine.MatchString) {
			return fmt.Sprintf("changes %s, which says what is checked", name)
		}
		for _, l := range lost {
			if isTest || inlineTest.MatchString(l) {
				return fmt.Sprintf("changes or removes %s in %s", quote(l), name)
			}
		}
		inOldTest := !s.creates
		for _, l := range gained {
			inOldTest = inOldTest && !defines.MatchString(l)
			if silences.MatchString(l) || isTest && (skips.MatchString(l) || inOldTest && leaves.MatchString(l)) {
				return fmt.Sprintf("adds %s to %s", quote(l), name)
			}
		}
	}
	return ""
}

func quote(line string) string { return "`" + text.Clip(strings.TrimSpace(line), 100) + "`" }
