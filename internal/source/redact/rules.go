package redact

import (
	"regexp"
	"slices"
	"sync"

	"github.com/zricethezav/gitleaks/v8/config"
	"github.com/zricethezav/gitleaks/v8/detect"
)

const (
	urlPassword     = "password-in-url"
	literalPassword = "password"
)

// detector is built once for the process, since gitleaks loads its rules through global state.
var detector = sync.OnceValue(func() *detect.Detector {
	d, err := detect.NewDetectorDefaultConfig()
	if err != nil {
		panic(err) // the rules are compiled in
	}
	// The change under review must not be able to turn masking off, by a comment or by a file's name.
	d.IgnoreGitleaksAllow = true
	for i, list := range d.Config.Allowlists {
		d.Config.Allowlists[i] = &config.Allowlist{Regexes: list.Regexes, StopWords: list.StopWords}
	}
	for _, rule := range passwordRules() {
		d.Config.Rules[rule.RuleID] = rule
	}
	return d
})

// passwordRules catch passwords that people chose, which are too regular for the rules that measure entropy.
func passwordRules() []config.Rule {
	placeholders := regexp.MustCompile(`(?i)^[$%{<\[*#]|^(?:my|your|the|test)?[_-]?(?:pass(?:w(?:or)?d)?|pwd?|secret|token)$`)
	// What a shell or a template would run is no password, and masking it would hide it from the review.
	code := regexp.MustCompile("[$#]\\{|\\$\\(|`|\\w\\(.*\\)")
	return []config.Rule{{
		RuleID:     urlPassword,
		Regex:      regexp.MustCompile("://[^\\s:/@\"'`]*:([^\\s/@\"'`\\\\]{4,})@[\\w\\[]"),
		Allowlists: []*config.Allowlist{{Regexes: []*regexp.Regexp{placeholders, code}}},
	}, {
		RuleID:     literalPassword,
		Regex:      regexp.MustCompile(`(?i)(?:passw(?:or)?d|passphrase)["']?[ \t]*(?::=|=>|[:=])[ \t]*["']([^\s"'\\]{8,})["']`),
		Allowlists: []*config.Allowlist{{Regexes: []*regexp.Regexp{placeholders, code, regexp.MustCompile(`^\D+$`)}}},
	}}
}

func isGuess(rule string) bool {
	return slices.Contains([]string{"generic-api-key", "curl-auth-user", "curl-auth-header", urlPassword, literalPassword}, rule)
}
