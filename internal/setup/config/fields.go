package config

import (
	"errors"
	"fmt"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"
)

// Field is one key with its value, from a file, a variable or a flag.
type Field struct {
	Key     string
	Values  []string // one for a scalar
	Origin  string   // such as config.yaml:3, for errors
	Entries []Field  // of a value that is a mapping
	Nested  bool     // the value is neither a scalar nor a list of them
}

// Text gives a scalar's value.
func (f Field) Text() string { return strings.TrimSpace(strings.Join(f.Values, ", ")) }

// List gives the items of a list, which may also be written "a, b".
func (f Field) List() []string {
	var items []string
	for _, value := range f.Values {
		depth := 0 // a comma inside braces belongs to a glob
		for _, item := range strings.FieldsFunc(value, func(r rune) bool {
			switch r {
			case '{':
				depth++
			case '}':
				depth--
			}
			return r == ',' && depth == 0
		}) {
			if item = strings.TrimSpace(item); item != "" {
				items = append(items, item)
			}
		}
	}
	return items
}

// Wrap says which field an error is about.
func (f Field) Wrap(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", f.Origin, err)
}

// ParseYAML reads a mapping, keeping each key's line. name is the file's name, for errors.
func ParseYAML(name, content string) ([]Field, error) {
	file, err := parser.ParseBytes([]byte(content), 0)
	if syntax, ok := errors.AsType[yaml.Error](err); ok {
		return nil, fmt.Errorf("%s:%d: not valid YAML: %s; put quotes around a value that holds a colon or starts with a symbol",
			name, syntax.GetToken().Position.Line, syntax.GetMessage())
	} else if err != nil {
		return nil, fmt.Errorf("%s: not valid YAML: %w", name, err)
	}
	var fields []Field
	for _, document := range file.Docs {
		if document.Body == nil {
			continue
		}
		mapping, ok := document.Body.(*ast.MappingNode)
		if !ok {
			return nil, fmt.Errorf("%s:%d: expected lines of the form `key: value`", name, document.Body.GetToken().Position.Line)
		}
		fields = append(fields, entries(name, mapping)...)
	}
	return fields, nil
}

func entries(name string, mapping *ast.MappingNode) []Field {
	var fields []Field
	for _, pair := range mapping.Values {
		key := pair.Key.GetToken()
		field := Field{Key: strings.ToLower(key.Value), Origin: fmt.Sprintf("%s:%d", name, key.Position.Line)}
		if inner, ok := pair.Value.(*ast.MappingNode); ok {
			field.Entries = entries(name, inner)
		}
		field.add(pair.Value)
		fields = append(fields, field)
	}
	return fields
}

func (f *Field) add(node ast.Node) {
	switch node := node.(type) {
	case *ast.NullNode:
	case *ast.SequenceNode:
		for _, item := range node.Values {
			f.add(item)
		}
	case *ast.LiteralNode:
		f.add(node.Value)
	case *ast.AliasNode: // a glob such as *.sql, written without quotes
		f.Values = append(f.Values, "*"+node.Value.GetToken().Value)
	case *ast.StringNode, *ast.IntegerNode, *ast.FloatNode, *ast.BoolNode:
		f.Values = append(f.Values, node.GetToken().Value)
	default:
		f.Nested = true
	}
}
