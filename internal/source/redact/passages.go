package redact

import (
	"regexp"
	"strings"
	"sync"
)

// anyName opens most rules. It may match nothing, so it has no say in where they match, and yet it takes most of their time.
const anyName = `(?i)[\w.-]{0,50}?`

// passagesFor gives a way to cut a text down to the runs of whole lines in which a pattern matches.
func passagesFor(pattern string) func(content string) []string {
	rest, opens := strings.CutPrefix(pattern, anyName)
	if !opens {
		return func(content string) []string { return []string{content} }
	}
	core := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("(?i)" + rest) })
	return func(content string) (passages []string) {
		start, end := 0, 0
		for _, at := range core().FindAllStringIndex(content, -1) {
			if at[0] >= end {
				start, passages = strings.LastIndexByte(content[:at[0]], '\n')+1, append(passages, "")
			}
			if at[1] > end {
				line, _, _ := strings.Cut(content[at[1]-1:], "\n")
				end = min(at[1]+len(line), len(content))
			}
			passages[len(passages)-1] = content[start:end]
		}
		return passages
	}
}
