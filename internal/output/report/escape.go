package report

import (
	"regexp"
	"strings"

	"inquest/internal/text"
)

var (
	codeSpan  = regexp.MustCompile("`[^`]+`")
	backticks = regexp.MustCompile("`+")
	// An underscore inside a word is never emphasis, so identifiers stay readable in the source.
	special   = regexp.MustCompile(`[\\*\[\]|~$#]|\b_+|_+\b`)
	listStart = regexp.MustCompile(`^(\d*)([-+=.)])`)
	// A zero-width space stops mentions and bare addresses from becoming links.
	inert = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "`", "&#96;",
		"@", "@&#8203;", "://", ":&#8203;//", "www.", "www&#8203;.")
)

// prose makes untrusted text one line of Markdown that shows as written. Only its code spans keep their meaning.
func prose(s string) string {
	s = text.Line(s)
	var b strings.Builder
	done := 0
	for _, at := range codeSpan.FindAllStringIndex(s, -1) {
		// Two spans side by side would read as one run of backticks, a bar would end a table's cell,
		// and not every renderer leaves a tag in a span alone.
		if at[0] == done && done > 0 || strings.ContainsAny(s[at[0]:at[1]], "|<") {
			continue
		}
		b.WriteString(escape(s[done:at[0]]) + s[at[0]:at[1]])
		done = at[1]
	}
	return listStart.ReplaceAllString(b.String()+escape(s[done:]), `$1\$2`)
}

func escape(s string) string {
	return inert.Replace(special.ReplaceAllStringFunc(s, func(run string) string { return strings.Repeat(`\`+run[:1], len(run)) }))
}

// literal shows a name as code where that is safe, and otherwise as escaped text.
func literal(s string) string {
	if s = text.Name(s); strings.ContainsAny(s, "`|<") {
		return escape(s)
	}
	return "`" + s + "`"
}

// block fences code with more backticks than it holds in a row.
func block(code string) string {
	fence := "```"
	for _, run := range backticks.FindAllString(code, -1) {
		if len(run) >= len(fence) {
			fence = run + "`"
		}
	}
	return fence + "\n" + text.Visible(code) + "\n" + fence + "\n\n"
}
