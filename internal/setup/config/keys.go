package config

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"inquest/internal/finding"
	"inquest/internal/source/filetype"
)

// key is one setting.
type key struct {
	name     string
	userOnly bool // a repository may not set it
	list     bool
	set      func(*Settings, Field) error
	entry    func(*Settings, Field) error // for a mapping, in place of set
}

func (k key) setEntries(s *Settings, f Field) error {
	if f.Entries == nil && f.Values != nil {
		return f.Wrap(fmt.Errorf("%s takes lines of the form `name: [...]`", k.name))
	}
	for _, entry := range f.Entries {
		if err := k.entry(s, entry); err != nil {
			return entry.Wrap(err)
		}
	}
	return nil
}

func keys() []key {
	return []key{
		{name: "model", userOnly: true, set: func(s *Settings, f Field) error { s.Model = f.Text(); return nil }},
		{name: "verifier", userOnly: true, set: func(s *Settings, f Field) error { s.Verifier = f.Text(); return nil }},
		{name: "context_window", userOnly: true, set: func(s *Settings, f Field) error { return count(&s.ContextWindow, f, 8000) }},
		{name: "concurrency", userOnly: true, set: func(s *Settings, f Field) error { return count(&s.Concurrency, f, 1) }},
		{name: "commands", userOnly: true, entry: setCommand},
		{name: "prices", userOnly: true, entry: setPrice},
		{name: "base", userOnly: true, set: func(s *Settings, f Field) error { s.Base = f.Text(); return nil }},
		{name: "fail_on", set: setFailOn},
		{name: "exclude", list: true, set: func(s *Settings, f Field) error {
			s.Exclude = append(s.Exclude, f.List()...)
			return filetype.CheckGlobs(f.List()...)
		}},
		{name: "report_dir", set: func(s *Settings, f Field) error { s.ReportDir = f.Text(); return nil }},
		{name: "max_tasks", set: func(s *Settings, f Field) error { return count(&s.MaxTasks, f, 1) }},
		{name: "max_cost", set: setMaxCost},
		{name: "max_tokens", set: func(s *Settings, f Field) error { return count(&s.MaxTokens, f, 1) }},
		{name: "timeout", set: setTimeout},
		{name: "test", set: func(s *Settings, f Field) error { s.Test = f.Text(); return nil }},
	}
}

// Keys names every setting.
func Keys() []string {
	var names []string
	for _, k := range keys() {
		names = append(names, k.name)
	}
	return names
}

func lookup(name string) (key, bool) {
	all := keys()
	if i := slices.IndexFunc(all, func(k key) bool { return k.name == name }); i >= 0 {
		return all[i], true
	}
	return key{}, false
}

func count(into *int, f Field, least int) error {
	n, err := strconv.Atoi(strings.ReplaceAll(f.Text(), "_", ""))
	if err != nil || n < least {
		return fmt.Errorf("%q is not a whole number of at least %d", f.Text(), least)
	}
	*into = n
	return nil
}

func setFailOn(s *Settings, f Field) error {
	severity, ok := finding.ParseSeverity(f.Text())
	if !ok && !strings.EqualFold(f.Text(), "none") {
		return fmt.Errorf("%q is not one of critical, high, medium, low and none", f.Text())
	}
	s.FailOn = severity
	return nil
}

func setMaxCost(s *Settings, f Field) error {
	cost, ok := parseDollars(f.Text())
	if !ok || cost == 0 {
		return fmt.Errorf("%q is not an amount of US dollars, such as 2.50", f.Text())
	}
	s.MaxCost = cost
	return nil
}

func setTimeout(s *Settings, f Field) error {
	timeout, err := time.ParseDuration(strings.ToLower(strings.ReplaceAll(f.Text(), " ", "")))
	if err != nil || timeout <= 0 {
		return fmt.Errorf("%q is not a time with its unit, such as 90s or 10m", f.Text())
	}
	s.Timeout = timeout
	return nil
}

func setCommand(s *Settings, f Field) error {
	argv := f.Values
	if len(argv) == 1 && !strings.ContainsAny(argv[0], `"'|&;<>$`) && !filepath.IsAbs(argv[0]) {
		argv = strings.Fields(argv[0]) // a simple command line
	}
	if f.Nested || len(argv) == 0 || strings.ContainsAny(argv[0], `"'|&;<>$`) {
		return fmt.Errorf("no shell runs the command %s; write it as a list, such as [my-agent, --quiet]", f.Key)
	}
	s.Commands[f.Key] = argv
	return nil
}

func setPrice(s *Settings, f Field) error {
	var dollars []float64
	for _, item := range f.List() {
		if amount, ok := parseDollars(item); ok {
			dollars = append(dollars, amount)
		}
	}
	if len(dollars) != len(f.List()) || len(dollars) < 2 || len(dollars) > 4 {
		return fmt.Errorf("the price of %s must be [input, output], in dollars for a million tokens, and may go on with cache read and write", f.Key)
	}
	dollars = append(dollars, dollars[0], dollars[0]) // with no price of its own, the cache costs what input does
	s.Prices[f.Key] = Price{dollars[0], dollars[1], dollars[2], dollars[3]}
	return nil
}

func parseDollars(s string) (float64, bool) {
	amount, err := strconv.ParseFloat(strings.TrimPrefix(s, "$"), 64)
	return amount, err == nil && amount >= 0 && !math.IsInf(amount, 0)
}
