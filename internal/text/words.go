package text

import (
	"fmt"
	"iter"
	"strings"
	"unicode"
)

// Words yields the lower-case words of prose or code. Identifiers are split: parseHTTPHeader is parse, http, header.
func Words(s string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for field := range strings.FieldsFuncSeq(s, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
			runes, start := []rune(field), 0
			for i := 1; i <= len(runes); i++ {
				if i < len(runes) && !startsWord(runes, i) {
					continue
				}
				if !yield(strings.ToLower(string(runes[start:i]))) {
					return
				}
				start = i
			}
		}
	}
}

func startsWord(runes []rune, i int) bool {
	if !unicode.IsUpper(runes[i]) {
		return false
	}
	return !unicode.IsUpper(runes[i-1]) || i+1 < len(runes) && unicode.IsLower(runes[i+1])
}

// Squeeze removes all white space, so that code compares equal however it is laid out.
func Squeeze(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) {
			return -1
		}
		return r
	}, s)
}

// Slug makes a short file name out of s.
func Slug(s string) string {
	words := strings.FieldsFunc(strings.ToLower(s), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return strings.TrimRight(Clip(strings.Join(words, "-"), 80), "-…")
}

// Count gives "1 file" or "2 files".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Join joins words with commas.
func Join[T ~string](words []T) string {
	plain := make([]string, len(words))
	for i, word := range words {
		plain[i] = string(word)
	}
	return strings.Join(plain, ", ")
}

// List joins at most limit names and counts the rest.
func List(names []string, limit int) string {
	if len(names) <= limit {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:limit], ", "), len(names)-limit)
}

// OneOf reports whether word is in a list that is separated by spaces.
func OneOf(word, list string) bool {
	return word != "" && strings.Contains(" "+list+" ", " "+word+" ")
}
