package redact

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
	"github.com/zricethezav/gitleaks/v8/config"
	"github.com/zricethezav/gitleaks/v8/detect"
	"github.com/zricethezav/gitleaks/v8/report"
)

const (
	urlPassword     = "password-in-url"
	literalPassword = "password"
)

// rule is one rule, compiled on first use. Compiling all of them takes longer than a small review, and a text
// has the keywords of only a few.
type rule struct {
	keywords []string // in lower case; one must be in the text
	detector func() *detect.Detector
	passages func(content string) []string // that hold all of its matches
}

func (r rule) concerns(lower string) bool {
	return slices.ContainsFunc(r.keywords, func(keyword string) bool { return strings.Contains(lower, keyword) })
}

// rules are gitleaks' and our own. They are compiled in, so an error in them is a bug.
var rules = sync.OnceValue(func() []rule {
	var defaults config.ViperConfig
	if err := toml.Unmarshal([]byte(config.DefaultConfig), &defaults); err != nil {
		panic(err)
	}
	compile := func(c config.ViperConfig) config.Config {
		compiled, err := c.Translate()
		if err != nil {
			panic(err)
		}
		return compiled
	}
	// The change under review must not be able to turn masking off, by a comment or by a file's name.
	global := defaults.AllowList //nolint:staticcheck // the default rules are still written with it
	global.Paths = nil
	allowed := compile(config.ViperConfig{AllowList: global}).Allowlists
	lazy := func(keywords []string, pattern string, one func() config.Rule) rule {
		return rule{keywords, sync.OnceValue(func() *detect.Detector {
			r := one()
			r.Keywords = nil // concerns has looked for them
			d := detect.NewDetector(config.Config{Rules: map[string]config.Rule{r.RuleID: r}, Allowlists: allowed})
			d.IgnoreGitleaksAllow = true
			return d
		}), passagesFor(pattern)}
	}
	var all []rule
	for i, source := range defaults.Rules {
		keywords := strings.Split(strings.ToLower(strings.Join(source.Keywords, "\n")), "\n")
		all = append(all, lazy(keywords, source.Regex, func() config.Rule {
			return compile(config.ViperConfig{Rules: defaults.Rules[i : i+1]}).Rules[source.ID]
		}))
	}
	for _, own := range passwordRules() {
		all = append(all, lazy(own.Keywords, own.Regex.String(), func() config.Rule { return own }))
	}
	return all
})

// detectAll applies the rules that concern a text.
func detectAll(path, content string) []report.Finding {
	var hits []report.Finding
	lower := strings.ToLower(content)
	for _, r := range rules() {
		if !r.concerns(lower) {
			continue
		}
		for _, passage := range r.passages(content) {
			hits = append(hits, r.detector().Detect(detect.Fragment{Raw: passage, FilePath: path})...) //nolint:staticcheck // Detect takes no other type
		}
	}
	return hits
}

// passwordRules catch passwords that people chose, which are too regular for the rules that measure entropy.
func passwordRules() []config.Rule {
	placeholders := regexp.MustCompile(`(?i)^[$%{<\[*#]|^(?:my|your|the|test)?[_-]?(?:pass(?:w(?:or)?d)?|pwd?|secret|token)$`)
	// What a shell or a template would run is no password, and masking it would hide it from the review.
	code := regexp.MustCompile("[$#]\\{|\\$\\(|`|\\w\\(.*\\)")
	return []config.Rule{{
		RuleID:     urlPassword,
		Keywords:   []string{"://"},
		Regex:      regexp.MustCompile("://[^\\s:/@\"'`]*:([^\\s/@\"'`\\\\]{4,})@[\\w\\[]"),
		Allowlists: []*config.Allowlist{{Regexes: []*regexp.Regexp{placeholders, code}}},
	}, {
		RuleID:     literalPassword,
		Keywords:   []string{"pass"},
		Regex:      regexp.MustCompile(`(?i)(?:passw(?:or)?d|passphrase)["']?[ \t]*(?::=|=>|[:=])[ \t]*["']([^\s"'\\]{8,})["']`),
		Allowlists: []*config.Allowlist{{Regexes: []*regexp.Regexp{placeholders, code, regexp.MustCompile(`^\D+$`)}}},
	}}
}

func isGuess(rule string) bool {
	return slices.Contains([]string{"generic-api-key", "curl-auth-user", "curl-auth-header", urlPassword, literalPassword}, rule)
}
