package snapshot

import (
	"bytes"
	"context"
	"regexp"
)

// Query is a search of a snapshot's lines.
type Query struct {
	Pattern *regexp.Regexp // must be in multi-line mode
	Where   func(path string) bool
	Limit   int
}

// Hit is a line that matched.
type Hit struct {
	Path string
	Line int
	Text string
}

// Search gives the first matching lines in path order. Matching is on masked text, so it cannot probe for a secret.
func (s *Snapshot) Search(ctx context.Context, q Query) ([]Hit, error) {
	var hits []Hit
	for _, path := range s.paths {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		if !q.Where(path) {
			continue
		}
		file, err := s.candidate(path, q)
		if err != nil && !IsUnreadable(err) {
			return nil, err
		} else if file == nil {
			continue
		}
		for i, line := range file.Lines {
			if !q.Pattern.MatchString(line) {
				continue
			}
			if hits = append(hits, Hit{path, i + 1, line}); len(hits) == q.Limit {
				return hits, nil
			}
		}
	}
	return hits, nil
}

// candidate reads a file only if its raw bytes could match, since masking costs more than matching.
func (s *Snapshot) candidate(path string, q Query) (*File, error) {
	raw, err := s.raw(path)
	if err != nil {
		return nil, err
	}
	verbatim := !isNotebook(path) && !hasByteOrderMark(raw)
	if verbatim && !q.Pattern.Match(bytes.ReplaceAll(raw, []byte("\r\n"), []byte("\n"))) {
		return nil, nil
	}
	return s.Read(path)
}
