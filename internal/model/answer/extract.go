// Package answer finds the JSON in a model's final text. It forgives harmless slips, and never takes
// a broken answer for an empty one.
package answer

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// ErrCutOff means that a reply ends in the middle of its answer.
var ErrCutOff = errors.New("the answer was cut off; be briefer")

// The ways in which a reply can hold no answer without being broken.
var (
	ErrAbsent   = errors.New("there is no JSON object")
	ErrDeclined = errors.New("the model declined")
)

// Answer is the object that a model gave.
type Answer struct {
	Summary string
	Items   []json.RawMessage
	Fields  map[string]Text // the other keys, of any object in the reply
}

var (
	thinking    = regexp.MustCompile(`^\s*<(think|thinking|reasoning)>`)
	objectStart = regexp.MustCompile(`\{\s*"`)
)

// Extract finds the one object in reply that has a list under key.
// Along with an error, it still gives every item that was whole.
func Extract(reply, key string) (Answer, error) {
	if tag := thinking.FindStringSubmatch(reply); tag != nil {
		var closed bool
		if _, reply, closed = strings.Cut(reply, "</"+tag[1]+">"); !closed {
			return Answer{}, ErrCutOff
		}
	}
	r := reader{key: key, Answer: Answer{Fields: map[string]Text{}}}
	for {
		start := objectStart.FindStringIndex(reply)
		if start == nil {
			break
		}
		object, rest, whole := cutObject(reply[start[0]:])
		before, declined := r.lists, r.declined
		// An object that does not hold the list is just part of the prose.
		if err := r.read(object); err != nil && (r.lists > before || strings.Contains(object, `"`+key+`"`)) {
			r.broken = fmt.Errorf("the JSON is not valid (%w)", err)
			if !whole {
				r.broken = ErrCutOff
			}
		}
		if r.lists == before { // an error object in the prose speaks only if there is no list
			r.aside, r.declined = cmp.Or(r.aside, r.declined), declined
		}
		reply = rest
	}
	if r.lists == 0 {
		r.declined = r.aside
	}
	switch {
	case r.declined != "":
		return r.Answer, fmt.Errorf("%w: %q", ErrDeclined, r.declined)
	case r.broken != nil:
		return r.Answer, r.broken
	case r.lists == 0:
		return r.Answer, fmt.Errorf("%w with a %q list", ErrAbsent, key)
	case r.lists > 1:
		return r.Answer, fmt.Errorf("there is more than one %q list", key)
	}
	return r.Answer, nil
}

// reader gathers what the objects in one reply hold.
type reader struct {
	Answer
	key      string
	lists    int
	declined string // the error beside the list
	aside    string // the error of another object
	broken   error
}

// read goes token by token, since Unmarshal hides a repeated key and keeps nothing of an unfinished list.
func (r *reader) read(object string) error {
	decoder := json.NewDecoder(strings.NewReader(object))
	if _, err := decoder.Token(); err != nil {
		return err
	}
	for decoder.More() {
		name, err := decoder.Token()
		if err != nil {
			return err
		}
		if name == r.key {
			if err := r.readList(decoder); err != nil {
				return err
			}
			continue
		}
		var value Text
		if err := decoder.Decode(&value); err != nil {
			return err
		}
		r.Fields[fmt.Sprint(name)] = value
		if name == "summary" {
			r.Summary = string(value)
		} else if name == "error" && value != "false" {
			r.declined = string(value)
		}
	}
	_, err := decoder.Token()
	return err
}

func (r *reader) readList(decoder *json.Decoder) error {
	r.lists++
	if open, err := decoder.Token(); err != nil {
		return err
	} else if open != json.Delim('[') {
		return fmt.Errorf("%q is not a list", r.key)
	}
	for decoder.More() {
		var item json.RawMessage
		if err := decoder.Decode(&item); err != nil {
			return err
		}
		r.Items = append(r.Items, item)
	}
	_, err := decoder.Token()
	return err
}

var escape = regexp.MustCompile(`^\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4})`)

// cutObject takes the object that s starts with. On the way it mends the slips that have only one reading:
// a raw newline or tab in a string, a backslash that escapes nothing, and a comma before a closing bracket.
// General repair libraries drop such backslashes and close unfinished answers, which would falsify quotes and hide a cut.
func cutObject(s string) (object, rest string, whole bool) {
	var b strings.Builder
	depth, quoted := 0, false
	for i := 0; i < len(s); i++ {
		switch c := s[i]; {
		case quoted && c == '\\':
			if escape.MatchString(s[i:min(len(s), i+6)]) {
				b.WriteString(s[i : i+2])
				i++
			} else {
				b.WriteString(`\\`)
			}
			continue
		case quoted && c < ' ':
			fmt.Fprintf(&b, `\u%04x`, c)
			continue
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == ',' && closes(s[i+1:]):
			continue
		case c == '{':
			depth++
		case c == '}':
			if depth--; depth == 0 {
				return b.String() + "}", s[i+1:], true
			}
		}
		b.WriteByte(s[i])
	}
	return b.String(), "", false
}

func closes(s string) bool {
	s = strings.TrimLeft(s, " \t\r\n")
	return strings.HasPrefix(s, "}") || strings.HasPrefix(s, "]")
}
