package config

import (
	"fmt"
	"math"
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
}

func keys() []key {
	return []key{
		{name: "model", userOnly: true, set: func(s *Settings, f Field) error { s.Model = f.Text(); return nil }},
		{name: "verifier", userOnly: true, set: func(s *Settings, f Field) error { s.Verifier = f.Text(); return nil }},
		{name: "context_window", userOnly: true, set: func(s *Settings, f Field) error { return count(&s.ContextWindow, f, 8000) }},
		{name: "concurrency", userOnly: true, set: func(s *Settings, f Field) error { return count(&s.Concurrency, f, 1) }},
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
	cost, err := strconv.ParseFloat(strings.TrimPrefix(f.Text(), "$"), 64)
	if err != nil || cost <= 0 || math.IsNaN(cost) {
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
