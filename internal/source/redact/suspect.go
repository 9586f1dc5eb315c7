package redact

import (
	"iter"
	"regexp"
	"strings"
)

// wholeFile names the files that have rules of their own, which look across lines.
var wholeFile = regexp.MustCompile(`(?i)\.(?:ya?ml|tf|hcl|config)$`)

// longLine is the length from which a line is taken statement by statement.
const longLine = 1000

// suspectLines drops the lines that cannot hold a secret. That is most of any source file, and the rules are slow.
// The line before a suspect one stays, since it may hold the name that gives the secret away.
func suspectLines(path, content string) string {
	if wholeFile.MatchString(path) || strings.Contains(content, "-----BEGIN") || strings.Contains(content, "-----begin") {
		return content
	}
	var kept strings.Builder
	previous, following := "", 0
	for line := range statements(content) {
		if following--; strings.Contains(line, "curl") {
			following = 6 // its credentials may come on a continuation line
		}
		if following > 0 || suspect(line) {
			for _, piece := range []string{previous, line} {
				if kept.WriteString(piece); piece != "" && !strings.HasSuffix(piece, "\n") {
					kept.WriteByte('\n')
				}
			}
			line = ""
		}
		previous = line
	}
	return kept.String()
}

// statements yields the lines of content, and those of minified code in pieces.
func statements(content string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for line := range strings.Lines(content) {
			for len(line) > longLine {
				end := strings.IndexAny(line, ";}") + 1
				if end == 0 {
					break
				}
				if !yield(line[:end]) {
					return
				}
				line = line[end:]
			}
			if !yield(line) {
				return
			}
		}
	}
}

// suspect reports whether a line has a long word, a shorter token with a digit, a password or a URL with a user.
func suspect(line string) bool {
	word, token, digit := 0, 0, false
	for i, c := range []byte(line) {
		switch {
		case 'a' <= c && c <= 'z', 'A' <= c && c <= 'Z', c == '_', c == '-':
			word++
			token++
		case '0' <= c && c <= '9', c == '+', c == '/', c == '=' && isPadding(line[i+1:]):
			word++
			token++
			digit = true
		case c == '.', c == '~', c == '=', c == ':', c == '|', c == '%':
			word = 0
			token++
		default:
			word, token, digit = 0, 0, false
		}
		if word >= 20 || digit && token >= 10 {
			return true
		}
	}
	return strings.Contains(line, "@") && strings.Contains(line, "://") || strings.Contains(strings.ToLower(line), "pass")
}

// isPadding reports whether an equals sign before rest ends some base64, as opposed to being an operator.
func isPadding(rest string) bool {
	rest = strings.TrimPrefix(rest, "=")
	return rest == "" || strings.ContainsRune("\"'`\n\\ ;", rune(rest[0]))
}
