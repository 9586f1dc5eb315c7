package syntax

import (
	"iter"
	"slices"
	"strings"
)

// code yields each line's number, and its text without comments and with every string reduced to "".
// What a string interpolates is code, and stays.
func (lang language) code(lines []string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		var inside span
		for i, line := range lines {
			if inside.close != "" || strings.ContainsAny(line, "\"'`/#-<[") {
				line, inside = lang.strip(unmask(line), inside)
			}
			if !yield(i+1, line) {
				return
			}
		}
	}
}

// strip takes one line that starts inside a span, or in code, and also gives the span that it leaves open.
func (lang language) strip(line string, inside span) (string, span) {
	var b strings.Builder
	for line != "" {
		if inside.close != "" {
			body, rest, closed := strings.Cut(line, inside.close)
			if inside.close == "`" && lang.family == JavaScript {
				b.WriteString(interpolated(body, "${"))
			}
			if inside.close == "`" { // it is never a comment
				b.WriteString(`""`)
			}
			if line = rest; closed {
				inside = span{}
			}
			continue
		}
		opens := func(mark string) bool { return line[0] == mark[0] && strings.HasPrefix(line, mark) }
		if slices.ContainsFunc(lang.comments, opens) {
			break
		}
		if i := slices.IndexFunc(lang.spans, func(s span) bool { return opens(s.open) }); i >= 0 {
			inside, line = lang.spans[i], line[len(lang.spans[i].open):]
			b.WriteByte(' ')
		} else if n := lang.quoted(line); n > 0 {
			marks := []string{"${", "#{"}
			if lang.family == Python && strings.HasSuffix(b.String(), "f") {
				marks = []string{"{"}
			}
			b.WriteString(`""` + interpolated(line[:n], marks...))
			line = line[n:]
		} else {
			n = 1
			if line[0] == '\\' { // as in a regular expression, where it may stand before a quote or a slash
				n = min(2, len(line))
			}
			b.WriteString(line[:n])
			line = line[n:]
		}
	}
	return b.String(), inside
}

// quoted gives the length of the string that s starts with, or 0. One that is not closed ends with the line.
func (lang language) quoted(s string) int {
	if s[0] != '"' && s[0] != '\'' {
		return 0
	}
	if lang.family == Rust && s[0] == '\'' && len(s) > 2 && s[1] != '\\' && s[2] != '\'' {
		return 0 // a lifetime
	}
	for i := 1; i < len(s); i++ {
		switch s[i] {
		case '\\':
			i++
		case s[0]:
			return i + 1
		}
	}
	return len(s)
}

// interpolated gives the code that stands in a string between any of the marks and a closing brace.
func interpolated(s string, marks ...string) string {
	var b strings.Builder
	for _, mark := range marks {
		for _, rest, ok := strings.Cut(s, mark); ok; _, rest, ok = strings.Cut(rest, mark) {
			var expression string
			expression, rest, _ = strings.Cut(rest, "}")
			b.WriteString(" " + expression + " ")
		}
	}
	return b.String()
}

// CodeLines yields the number of each line that is neither blank nor only a comment.
func CodeLines(path string, lines []string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for number, code := range languageOf(path).code(lines) {
			if strings.TrimSpace(code) != "" && !yield(number) {
				return
			}
		}
	}
}
