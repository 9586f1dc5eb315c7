package edit

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"
)

// Rebase makes the change from base to fixed in a working file, which may have edits of its own and, through git's
// settings, other line endings or another encoding. merge is a three-way merge of lines.
func Rebase(base, fixed, working []byte, merge func(base, ours, theirs string) (string, error)) ([]byte, error) {
	if bytes.Equal(working, base) {
		return fixed, nil
	}
	var docs [3]document
	for i, raw := range [][]byte{base, fixed, working} {
		var err error
		if docs[i], err = parse(raw); err != nil {
			return nil, err
		}
	}
	from, to, ours := docs[0].content(), docs[1].content(), docs[2].content()
	if !strings.Contains(from, "\r\n") && strings.Contains(ours, "\r\n") {
		from, to = strings.ReplaceAll(from, "\n", "\r\n"), strings.ReplaceAll(to, "\n", "\r\n")
	}
	if utf8.ValidString(from) && !utf8.ValidString(ours) && slices.ContainsFunc(docs[1].lines, func(l line) bool {
		return unusual.MatchString(l.text) && !slices.Contains(docs[0].lines, l)
	}) {
		return nil, errors.New("the working file is in an encoding of its own")
	}
	merged, err := merge(from, ours, to)
	return docs[2].encode(merged), err
}
