// Package config merges settings from the user's file, the repository's file, variables and flags.
package config

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"inquest/internal/finding"
)

// RepoFile is a repository's settings file.
const RepoFile = ".inquest/config.yaml"

// Settings are the merged settings. A zero limit means the mode's default.
type Settings struct {
	Model         string
	Verifier      string
	ContextWindow int
	Commands      map[string][]string // by lower-case name
	Prices        map[string]Price    // by lower-case model name
	Concurrency   int
	Base          string
	FailOn        finding.Severity // "" for none
	Exclude       []string
	ReportDir     string
	MaxTasks      int
	MaxCost       float64
	MaxTokens     int
	Timeout       time.Duration
	Test          string // a shell line
}

// Price is what a model costs, in US dollars for a million tokens.
type Price struct{ Input, Output, CacheRead, CacheWrite float64 }

// Merge applies the layers to the defaults, each overriding those before it. Lists and mappings add up.
func Merge(layers ...[]Field) (Settings, error) {
	s := Settings{FailOn: finding.High, ReportDir: "docs/engineering-discipline/reviews", MaxTasks: 12}
	s.Commands, s.Prices = map[string][]string{}, map[string]Price{}
	for _, field := range slices.Concat(layers...) {
		k, ok := lookup(field.Key)
		switch {
		case !ok:
			return s, field.Wrap(fmt.Errorf("unknown key %q; the keys are %s", field.Key, strings.Join(Keys(), ", ")))
		case k.entry != nil:
			if err := k.setEntries(&s, field); err != nil {
				return s, err
			}
			continue
		case field.Nested || len(field.Values) > 1 && !k.list:
			return s, field.Wrap(fmt.Errorf("%s takes a plain value", field.Key))
		case field.Text() == "":
			continue
		}
		if err := k.set(&s, field); err != nil {
			return s, field.Wrap(err)
		}
	}
	return s, nil
}

// Repo reads a repository's settings. What only the user may choose is left out, with a notice.
func Repo(content string) (fields []Field, notices []string, err error) {
	return restricted(RepoFile, content)
}

func restricted(name, content string) (fields []Field, notices []string, err error) {
	all, err := ParseYAML(name, content)
	for _, field := range all {
		switch k, _ := lookup(field.Key); {
		case k.userOnly:
			notices = append(notices, fmt.Sprintf("%s: %s is ignored; only your own settings can set it.", field.Origin, field.Key))
		case field.Key == "report_dir" && field.Text() != "" && !insideWorkingTree(field.Text()):
			notices = append(notices, field.Origin+": report_dir is ignored; a repository can only name a folder inside itself.")
		default:
			fields = append(fields, field)
		}
	}
	return fields, notices, err
}

func insideWorkingTree(dir string) bool {
	return filepath.IsLocal(dir) && !slices.Contains(strings.Split(strings.ToLower(filepath.ToSlash(dir)), "/"), ".git")
}

// Variables reads INQUEST_MODEL and its like: there is one for each key that is not a mapping.
func Variables(getenv func(string) string) []Field {
	var fields []Field
	for _, k := range keys() {
		if name := "INQUEST_" + strings.ToUpper(k.name); getenv(name) != "" && k.entry == nil {
			fields = append(fields, Field{Key: k.name, Values: []string{getenv(name)}, Origin: name})
		}
	}
	return fields
}
