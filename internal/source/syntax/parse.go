//go:build cgo

package syntax

import (
	"cmp"
	"slices"
	"strings"
	"time"

	sitter "github.com/tree-sitter/go-tree-sitter"

	"inquest/internal/source/redact"
)

// A file past either of these bounds is scanned instead.
const (
	maxParseBytes = 512 << 10
	maxParseTime  = 2 * time.Second
)

const (
	chunkBytes = 4 << 10 // the binding copies and keeps all that it is handed, each time the parser steps back
	maxDepth   = 40      // below which nothing is a definition worth knowing
)

// parse reads a file with the named grammar. It reports false if there is none, or the file is past a bound.
func parse(name string, lines []string) (File, bool) {
	load, ok := grammars[name]
	if !ok {
		return File{}, false
	}
	source := []byte(unmask(strings.Join(lines, "\n")) + "\n")
	if len(source) > maxParseBytes {
		return File{}, false
	}
	useSystemAllocator()
	w := walker{grammar: load(), source: source, lines: len(lines)}
	parser := sitter.NewParser()
	defer parser.Close()
	if parser.SetLanguage(w.language) != nil {
		return File{}, false
	}
	deadline := time.Now().Add(maxParseTime)
	tree := parser.ParseWithOptions(
		func(at int, _ sitter.Point) []byte {
			return source[min(at, len(source)):min(at+chunkBytes, len(source))]
		},
		nil, &sitter.ParseOptions{ProgressCallback: func(sitter.ParseState) bool { return time.Now().After(deadline) }},
	)
	if tree == nil {
		return File{}, false
	}
	defer tree.Close()
	root := tree.RootNode()
	w.cursor = root.Walk()
	defer w.cursor.Close()
	w.descend(root, scope{})
	slices.SortStableFunc(w.found, func(a, b Definition) int { return cmp.Compare(a.First, b.First) })

	file := File{Definitions: w.found, Checked: true}
	if root.HasError() {
		first, last := w.extent(w.firstError(root))
		// A mask may have taken some punctuation along with the secret.
		if strings.Contains(lines[first-1], redact.Placeholder) || strings.Contains(lines[last-1], redact.Placeholder) {
			file.Checked = false
		} else {
			file.ErrorLine = first
		}
	}
	return file, true
}

// firstError gives the innermost node of the first error below node.
func (w *walker) firstError(node *sitter.Node) *sitter.Node {
	for {
		children := node.Children(w.cursor)
		i := slices.IndexFunc(children, func(child sitter.Node) bool { return child.HasError() })
		if i < 0 {
			return node
		}
		node = &children[i]
	}
}

// extent gives a node's first and last line.
func (w *walker) extent(node *sitter.Node) (first, last int) {
	start, end := node.StartPosition(), node.EndPosition()
	first, last = int(start.Row)+1, int(end.Row)+1
	if end.Column == 0 { // it ends with a line's ending
		last--
	}
	return min(first, w.lines), min(max(first, last), w.lines)
}
