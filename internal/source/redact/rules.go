package redact

import (
	"regexp"
	"slices"
	"strings"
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
	return []config.Rule{{
		RuleID:     urlPassword,
		Regex:      regexp.MustCompile("://[^\\s:/@\"'`]*:([^\\s/@\"'`\\\\]{4,})@[\\w\\[]"),
		Allowlists: []*config.Allowlist{{Regexes: []*regexp.Regexp{placeholders}}},
	}, {
		RuleID:     literalPassword,
		Regex:      regexp.MustCompile(`(?i)(?:passw(?:or)?d|passphrase)["']?[ \t]*(?::=|=>|[:=])[ \t]*["']([^\s"'\\]{8,})["']`),
		Keywords:   []string{"password", "passwd", "secret"},
		Allowlists: []*config.Allowlist{{Regexes: []*regexp.Regexp{placeholders, regexp.MustCompile(`^\D+$`)}}},
	}}
}

func isGuess(rule string) bool {
	return slices.Contains([]string{"generic-api-key", "curl-auth-user", "curl-auth-header", urlPassword, literalPassword}, rule)
}

// wholeFile names the files that have rules of their own, which look across lines.
var wholeFile = regexp.MustCompile(`(?i)\.(?:ya?ml|tf|hcl|config)$`)

// suspectLines drops the lines that cannot hold a secret. That is most of any source file, and the rules are slow.
// The line before a suspect one stays, since it may hold the name that gives the secret away.
func suspectLines(path, content string) string {
	if wholeFile.MatchString(path) || strings.Contains(content, "curl ") ||
		strings.Contains(content, "-----BEGIN") || strings.Contains(content, "-----begin") {
		return content
	}
	var kept strings.Builder
	previous := ""
	for line := range strings.Lines(content) {
		if suspect(line) {
			kept.WriteString(previous)
			kept.WriteString(line)
			line = ""
		}
		previous = line
	}
	return kept.String()
}

// suspect reports whether a line has a long token, a shorter one with a digit, or a URL with a user.
func suspect(line string) bool {
	word, token, digit := 0, 0, false
	for _, c := range []byte(line) {
		switch {
		case 'a' <= c && c <= 'z', 'A' <= c && c <= 'Z', c == '_', c == '-':
			word++
			token++
		case '0' <= c && c <= '9', c == '+', c == '/', c == '=':
			word++
			token++
			digit = true
		case c <= ' ', c == '"', c == '\'':
			word, token, digit = 0, 0, false
		default:
			word = 0
			token++
		}
		if word >= 20 || digit && token >= 8 {
			return true
		}
	}
	return strings.Contains(line, "@") && strings.Contains(line, "://")
}
