package syntax

import (
	"path"
	"strings"
)

// Family is a group of languages whose files use each other's definitions.
type Family string

// The families that span several extensions, or have rules of their own. Any other is named by its extension.
const (
	Go         Family = "go"
	JavaScript Family = "javascript"
	Python     Family = "python"
	JVM        Family = "jvm"
	CSharp     Family = "csharp"
	Rust       Family = "rust"
	CFamily    Family = "c"
	Schema     Family = "schema" // describes data that code in any language mirrors
)

// FamilyOf gives the family of a file's language.
func FamilyOf(path string) Family { return languageOf(path).family }

// language is what is needed to tell a file's code from its comments and strings.
type language struct {
	family   Family
	grammar  string   // "" if there is none
	comments []string // each runs to the end of its line
	spans    []span   // longer openings first
}

// span is a comment or a string that may run over several lines.
type span struct{ open, close string }

func languageOf(name string) language {
	slashes, hash := []string{"//"}, []string{"#"}
	block, backticks, triple := span{"/*", "*/"}, span{"`", "`"}, span{`"""`, `"""`}
	braces := func(family Family, grammar string, more ...span) language {
		return language{family, grammar, slashes, append(more, block)}
	}
	switch extension := strings.ToLower(strings.TrimPrefix(path.Ext(name), ".")); extension {
	case "go":
		return braces(Go, "go", backticks)
	case "js", "jsx", "mjs", "cjs":
		return braces(JavaScript, "javascript", backticks)
	case "ts", "mts", "cts":
		return braces(JavaScript, "typescript", backticks)
	case "tsx":
		return braces(JavaScript, "tsx", backticks)
	case "vue", "svelte":
		return braces(JavaScript, "", backticks)
	case "py", "pyi":
		return language{Python, "python", hash, []span{triple, {"'''", "'''"}}}
	case "ipynb": // its cells hold prose and shell commands too
		return language{Python, "", hash, []span{triple}}
	case "java":
		return braces(JVM, "java", triple)
	case "kt", "kts", "scala", "groovy", "gradle":
		return braces(JVM, "", triple)
	case "cs":
		return braces(CSharp, "", triple)
	case "rs":
		return braces(Rust, "rust", span{`r#"`, `"#`})
	case "c":
		return braces(CFamily, "c")
	case "h", "cc", "cpp", "cxx", "hh", "hpp": // the grammar of C++ reads most headers of either language
		return braces(CFamily, "cpp")
	case "m", "mm":
		return braces(CFamily, "")
	case "rb":
		return language{"ruby", "ruby", hash, nil}
	case "php":
		return language{"php", "php", []string{"//", "#"}, []span{block}}
	case "proto", "sql":
		return language{Schema, "", []string{"//", "--"}, []span{block}}
	case "sh", "bash", "zsh":
		return language{"shell", "", hash, nil}
	case "pl", "pm":
		return language{"perl", "", hash, nil}
	case "ex", "exs":
		return language{"elixir", "", hash, []span{triple}}
	case "", "r", "jl", "nim", "fish", "ps1", "psm1", "tf":
		return language{Family(extension), "", hash, nil}
	case "lua", "hs":
		return language{Family(extension), "", []string{"--"}, nil}
	default:
		return braces(Family(extension), "")
	}
}
