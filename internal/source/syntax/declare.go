package syntax

import (
	"strings"
	"unicode"
)

// Declares guesses from one line alone whether it defines word for other files to use.
func Declares(before, word, after string) bool {
	kind := declared(before, word, after)
	switch {
	case kind == "": // one of a group of constants, as in Go: Red Colour = iota
		return before == "\t" && unicode.IsUpper(rune(word[0])) && (after == "" || strings.HasPrefix(after, " ") && strings.Contains(after, " = "))
	case kind != Variable:
		return true
	}
	// An indented variable is most likely local.
	return indent(before) == 0 || unicode.IsUpper(rune(word[0])) || strings.Contains(before, "static ")
}

// declared gives the kind of definition that the rest of its line makes of a word, or "".
func declared(before, word, after string) Kind {
	head, tail := strings.TrimSpace(before), strings.TrimSpace(after)
	if receiver, ok := strings.CutPrefix(head, "func ("); ok {
		return when(strings.IndexByte(receiver, ')') == len(receiver)-1 && strings.HasPrefix(tail, "("), Function)
	}
	head = strings.TrimPrefix(strings.TrimPrefix(head, "pub(crate)"), "#define")
	if strings.ContainsAny(head, "=(){}\"'/#;+-|%@") || strings.HasPrefix(head, "*") || isStatement(firstWord(head)) {
		return ""
	}
	if strings.HasSuffix(head, ".") { // def self.name, function module.name
		return when(keyword(firstWord(head)) == Function && strings.HasPrefix(tail+"(", "("), Function)
	}
	switch last := head[strings.LastIndexAny(head, " \t")+1:]; {
	case strings.TrimSpace(before) == "#define":
		return Macro
	case keyword(word) != "" && !strings.HasPrefix(tail, "("), isStatement(word), word == "pub",
		strings.HasPrefix(tail, "."), strings.HasPrefix(tail, "::"):
		return ""
	case last == "struct" || last == "enum" || last == "union": // which C also writes before each use
		return when(tail == "" || strings.ContainsAny(tail[:1], "{(<:;"), Type)
	case keyword(last) == Variable: // not const char *name
		return when(strings.IndexAny(tail, "=:;") == 0 || last == "var" && !strings.HasSuffix(tail, ";"), Variable)
	case keyword(last) != "":
		return keyword(last)
	}
	return when(keyword(word) == "", shaped(head, tail))
}

// shaped knows a definition without a keyword by what stands around its name.
func shaped(head, tail string) Kind {
	assigned := strings.HasPrefix(tail, "=") && !strings.HasPrefix(tail, "==") && !strings.HasPrefix(tail, "=>")
	switch {
	case head == "" && strings.HasPrefix(tail, "("): // a method, unless it is a call that is handed a function
		return when(strings.HasSuffix(tail, "{") && strings.Count(tail, "(") == strings.Count(tail, ")"), Function)
	case head == "":
		return when(assigned && !strings.HasSuffix(tail, ","), Variable)
	case strings.ContainsAny(head[len(head)-1:], ",<[!") || strings.Contains(head, ": ") || strings.HasSuffix(head, "&&"):
		return ""
	case strings.HasSuffix(head, ":") && !strings.Contains(head, " "): // module::call()
		return ""
	case strings.HasPrefix(tail, "("):
		return Function
	}
	return when(assigned || tail == ";" || strings.HasPrefix(tail, "{ get"), Variable)
}

func when(ok bool, kind Kind) Kind {
	if ok {
		return kind
	}
	return ""
}

// keyword gives the kind of definition that a word introduces in some language, or "".
func keyword(word string) Kind {
	switch word {
	case "func", "def", "defp", "fn", "fun", "function", "sub", "proc", "rpc":
		return Function
	case "class", "interface", "trait", "module", "defmodule", "protocol", "record", "message", "service", "contract":
		return Class
	case "type", "typealias", "struct", "enum", "union":
		return Type
	case "const", "var", "let", "val":
		return Variable
	case "macro_rules!", "defmacro":
		return Macro
	}
	return ""
}

// isStatement reports whether a line that starts with word defines nothing.
func isStatement(word string) bool {
	switch word {
	case "if", "elif", "else", "for", "foreach", "while", "switch", "match", "case", "when", "unless", "catch", "except", "with",
		"return", "yield", "await", "throw", "raise", "assert", "not", "and", "or", "go", "defer", "echo", "puts",
		"import", "from", "use", "using", "package", "namespace", "impl":
		return true
	}
	return false
}

func indent(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
