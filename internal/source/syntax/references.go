package syntax

import (
	"iter"
	"strings"

	"inquest/internal/source/snapshot"
)

// Reference is a name where it stands in code.
type Reference struct {
	Name      string
	Line      int
	Member    bool   // it follows a dot, an arrow or two colons
	Qualifier string // the name before that mark, if there is one
	Call      bool   // it is called, or opens a literal as in Point{1, 2}
	Import    bool   // it is a word of an import, which includes those of the path imported
}

// References yields every name in a file's code, in order. It needs no grammar, so keywords and the names of
// definitions are among them. Those of a definition are the ones within its lines.
func References(path string, lines []string) iter.Seq[Reference] {
	return func(yield func(Reference) bool) {
		open := 0 // brackets of an import that runs over several lines
		for number, code := range languageOf(path).code(lines) {
			importing := code != "" && (open > 0 || isImport(code))
			if importing {
				open = max(0, open+strings.Count(code, "(")+strings.Count(code, "{")-strings.Count(code, ")")-strings.Count(code, "}"))
				code = lines[number-1]
			}
			previous, end := "", 0
			for at, word := range snapshot.Words(code) {
				ref := Reference{Name: word, Line: number, Import: importing, Member: endsInAccess(code[:at])}
				if ref.Member && at-end <= len("->") {
					ref.Qualifier = previous
				}
				previous, end = word, at+len(word)
				ref.Call = snapshot.Opens(strings.TrimPrefix(code[end:], "!"))
				if word[0] > '9' && !yield(ref) {
					return
				}
			}
		}
	}
}

func endsInAccess(s string) bool {
	return strings.HasSuffix(s, ".") && !strings.HasSuffix(s, "..") || strings.HasSuffix(s, "->") || strings.HasSuffix(s, "::")
}

// isImport reports whether a line starts to bring in names from another file.
func isImport(line string) bool {
	first, rest, _ := strings.Cut(strings.TrimPrefix(strings.TrimSpace(line), "pub "), " ")
	switch first {
	case "import", "use", "#include", "#import", "require", "require_relative", "require_once":
		return !strings.HasPrefix(rest, "=") && !strings.HasPrefix(rest, ":=")
	case "using":
		return !strings.ContainsAny(rest, "(=")
	case "from":
		return strings.Contains(rest, " import ")
	case "const", "let", "var", "local":
		return strings.Contains(rest, "= require(")
	case "export":
		return strings.HasPrefix(strings.TrimPrefix(rest, "type "), "{") || strings.HasPrefix(rest, "*")
	}
	return false
}
