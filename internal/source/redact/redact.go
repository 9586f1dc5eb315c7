// Package redact masks secrets in text, keeping every line in its place.
package redact

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/zricethezav/gitleaks/v8/report"

	"inquest/internal/text"
)

// Placeholder stands where a secret stood.
const Placeholder = "[REDACTED]"

// distinctive is the length from which a secret is masked wherever it stands in the text, not only where it was found.
const distinctive = 12

// Secret is one masked value.
type Secret struct {
	Line   int
	Rule   string
	Guess  bool   // found by the name beside it, not by a vendor's format
	Digest string // tells one secret from another without holding it
}

// Redactor finds and masks secrets. It is safe for concurrent use.
type Redactor struct{ known []string }

// New starts to load the rules, which takes long enough to do beside other work.
// The known values, such as the user's API keys, are masked whatever they look like.
func New(known ...string) *Redactor {
	go detectAll("", "key") // nearly every text needs the rule for this word
	return &Redactor{slices.DeleteFunc(slices.Clone(known), func(value string) bool { return len(value) < distinctive })}
}

// String masks text that is not a file.
func (r *Redactor) String(s string) string {
	masked, _ := r.File("", s)
	return masked
}

// File masks the content of a file and lists what it masked.
func (r *Redactor) File(path, content string) (string, []Secret) {
	var spans []span
	if suspect := suspectLines(path, content); suspect != "" {
		seen := map[string]bool{}
		for _, hit := range detectAll(path, suspect) {
			if key := hit.RuleID + hit.Match; !seen[key] {
				seen[key] = true
				spans = append(spans, locate(content, hit)...)
			}
		}
	}
	for _, value := range r.known {
		spans = append(spans, locate(content, report.Finding{RuleID: "api-key", Secret: value, Match: value})...)
	}
	return mask(content, spans)
}

// span is the bytes of one secret.
type span struct {
	start, end int
	rule       string
	digest     string
}

var (
	base64Run = regexp.MustCompile(`[A-Za-z0-9+/]{32,}={0,2}`)
	lastRun   = regexp.MustCompile(`([A-Za-z0-9+/]+={0,2})(?:\\+[nr]|[\s"'+,#>*])*-----END`)
)

// keyBody finds the lines of a key's body, in a key file or in string literals. A long name is not one.
func keyBody(block string) [][]int {
	pieces := slices.DeleteFunc(base64Run.FindAllStringIndex(block, -1), func(at []int) bool {
		run := block[at[0]:at[1]]
		return len(run) < 64 && !strings.ContainsAny(run, "0123456789+=")
	})
	if last := lastRun.FindStringSubmatchIndex(block); last != nil && len(pieces) > 0 {
		pieces = append(pieces, last[2:])
	}
	return pieces
}

func locate(content string, hit report.Finding) []span {
	needle := hit.Secret
	if len(needle) < distinctive {
		needle = hit.Match
	}
	offset := strings.LastIndex(needle, hit.Secret)
	if hit.Secret == "" || offset < 0 {
		return nil
	}
	pieces := [][]int{{0, len(hit.Secret)}}
	if hit.RuleID == "private-key" {
		// The rule takes all that lies between BEGIN and END, which may be code. Mask only the key's body.
		pieces = keyBody(hit.Secret)
	}
	var spans []span
	digest := text.Digest(hit.Secret)
	for from := 0; ; from += len(needle) {
		i := strings.Index(content[from:], needle)
		if i < 0 {
			return spans
		}
		from += i
		for _, piece := range pieces {
			spans = append(spans, span{from + offset + piece[0], from + offset + piece[1], hit.RuleID, digest})
		}
	}
}

func mask(content string, spans []span) (string, []Secret) {
	if len(spans) == 0 {
		return content, nil
	}
	slices.SortFunc(spans, func(a, b span) int {
		return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(b.end, a.end), cmp.Compare(rank(a.rule), rank(b.rule)))
	})
	var masked strings.Builder
	var secrets []Secret
	done, line := 0, 1
	for _, s := range spans {
		if s.end <= done {
			continue
		}
		start := max(s.start, done)
		line += strings.Count(content[done:start], "\n")
		if len(secrets) == 0 || secrets[len(secrets)-1].Digest != s.digest {
			secrets = append(secrets, Secret{Line: line, Rule: s.rule, Guess: isGuess(s.rule), Digest: s.digest})
		}
		breaks := strings.Count(content[start:s.end], "\n")
		masked.WriteString(content[done:start] + Placeholder + strings.Repeat("\n"+Placeholder, breaks))
		done, line = s.end, line+breaks
	}
	return masked.String() + content[done:], secrets
}

// rank orders the rules that found one value, a vendor's before a guess.
func rank(rule string) string {
	if isGuess(rule) {
		return "~" + rule
	}
	return rule
}
