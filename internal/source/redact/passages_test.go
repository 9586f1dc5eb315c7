package redact

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestPassagesHoldEveryMatch(t *testing.T) {
	const pattern = anyName + `(?:key|token)\w{0,3}\s{0,3}=\s{0,3}(\w{2,9})(?:[\s;]|$)`
	whole, passages := regexp.MustCompile(pattern), passagesFor(pattern)
	pieces := rapid.SampledFrom([]string{"key", "TOKEN=", "key=ab", "my.", "=", "ab", " ", "\n", ";", "é"})
	rapid.Check(t, func(t *rapid.T) {
		content := strings.Join(rapid.SliceOfN(pieces, 20, 80).Draw(t, "pieces"), "")
		var got []string
		for _, passage := range passages(content) {
			got = append(got, whole.FindAllString(passage, -1)...)
		}
		if want := whole.FindAllString(content, -1); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}
