package backend

import (
	"path"
	"regexp"
	"strings"
)

// The families that debate by default.
const (
	GPT    = "gpt"
	Gemini = "gemini"
)

var (
	// lineage is the word in a model's name that says whose it is, whoever serves it.
	lineage = regexp.MustCompile(`claude|gpt|gemini|^o\d`)
	letters = regexp.MustCompile(`[a-z]+`)
)

// Family names the line of models that a model belongs to. Models of one family tend to share their blind spots.
func Family(name string) string {
	vendor, id, _ := strings.Cut(strings.ToLower(name), ":")
	switch vendor {
	case "anthropic", "claude":
		return "claude"
	case "openai", "codex":
		return GPT
	case "gemini", "gemini-cli":
		return Gemini
	}
	switch id = path.Base(id); {
	case id == ".":
		return vendor
	case !lineage.MatchString(id):
		return letters.FindString(id)
	case lineage.FindString(id)[0] == 'o':
		return GPT
	}
	return lineage.FindString(id)
}
