package merge

import (
	"strings"

	"inquest/internal/finding"
	"inquest/internal/text"
)

// Cause is the set of word stems in which a finding explains itself.
type Cause map[string]bool

const stopWords = " an the and or but of to in on at by for from with without as is are was were be been being it its this that " +
	"these those which when if then than so not no can could may might will would should does do did has have had now instead " +
	"because into also any all only use uses used using "

// CauseOf reads a finding's title and root cause.
func CauseOf(f finding.Finding) Cause {
	c := Cause{}
	for word := range text.Words(f.Title + " " + f.RootCause) {
		if len(word) > 1 && !strings.Contains(stopWords, " "+word+" ") {
			c[stem(word)] = true
		}
	}
	return c
}

func stem(word string) string {
	for _, suffix := range []string{"ing", "ed", "es", "s", "e"} {
		if root, ok := strings.CutSuffix(word, suffix); ok && len(root) >= 3 {
			return root
		}
	}
	return word
}

// similarity is the Dice coefficient of two causes: 0 with no word in common, 1 with all.
func (c Cause) similarity(other Cause) float64 {
	shared := 0
	for word := range c {
		if other[word] {
			shared++
		}
	}
	return 2 * float64(shared) / float64(max(1, len(c)+len(other)))
}

// Alike reports whether two causes are clearly the same.
func (c Cause) Alike(other Cause) bool { return c.similarity(other) >= alike }
