// Package text turns bytes from users, repositories and models into text that is safe to show.
package text

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	encoding "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode reads UTF-8, or UTF-16 with a byte-order mark, and gives every line an LF ending.
// Invalid bytes become U+FFFD.
func Decode(data []byte) string {
	// These decoders replace what they cannot read, so there is no error.
	decoded, _, _ := transform.Bytes(encoding.BOMOverride(encoding.UTF8.NewDecoder()), data)
	return strings.ReplaceAll(string(decoded), "\r\n", "\n")
}

// DecodeDocument is Decode for Markdown and YAML, where a lone CR ends a line too. In code it stays, to be seen.
func DecodeDocument(data []byte) string { return strings.ReplaceAll(Decode(data), "\r", "\n") }

// Lines splits s into lines, without their endings.
func Lines(s string) []string {
	if s == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(s, "\n"), "\n")
}

// Visible spells out, as <U+202E>, each character that could steer a terminal or hide text from a reader.
// Tabs and newlines stay.
func Visible(s string) string {
	if !strings.ContainsFunc(s, hidden) && utf8.ValidString(s) {
		return s
	}
	var b strings.Builder
	for _, r := range s {
		if hidden(r) {
			fmt.Fprintf(&b, "<%U>", r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

func hidden(r rune) bool {
	switch {
	case r < utf8.RuneSelf:
		return unicode.IsControl(r) && r != '\n' && r != '\t'
	case r == '\ufe0f': // selects the emoji form of a symbol
		return false
	}
	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp,
		unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

// Name is Visible for a file or branch name, which must stay on one line.
func Name(s string) string {
	return strings.ReplaceAll(Visible(s), "\n", "<U+000A>")
}

// Line is Visible for prose that must stay on one line. Runs of white space become one space.
func Line(s string) string {
	return Visible(strings.Join(strings.Fields(s), " "))
}

// Clip shortens s to at most n bytes and an ellipsis.
func Clip(s string, n int) string {
	if len(s) <= n {
		return s
	}
	return strings.ToValidUTF8(s[:n], "") + "…"
}
