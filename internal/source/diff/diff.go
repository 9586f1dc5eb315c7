// Package diff gives the differences between two versions of a file as numbered lines.
package diff

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
)

// Op is what happened to a line, as the mark that a patch gives it.
type Op byte

// The marks.
const (
	Kept    Op = ' '
	Added   Op = '+'
	Removed Op = '-'
)

// Line is one line of a hunk.
type Line struct {
	Op     Op
	Number int // in the old version for a removed line, otherwise in the new
	Text   string
}

// Hunk is a run of changed lines with their context.
type Hunk struct {
	OldStart, NewStart int
	Lines              []Line
}

// Versions is a file before and after the change, as the lines that may be shown.
type Versions struct{ Old, New []string }

// Parse reads a patch whose file names are indexes into files. Only the shape of each hunk is taken from the patch.
// Its text comes from files, so that a secret is masked even where a hunk shows just a part of it.
func Parse(patch string, files []Versions) ([][]Hunk, error) {
	sections, _, err := gitdiff.Parse(strings.NewReader(patch))
	if err != nil {
		return nil, fmt.Errorf("internal error: reading git's patch: %w", err)
	}
	hunks := make([][]Hunk, len(files))
	for _, section := range sections {
		name := max(section.OldName, section.NewName) // one of them may be empty
		i, err := strconv.Atoi(name)
		if err != nil || i < 0 || i >= len(files) {
			return nil, fmt.Errorf("internal error: git's patch has an unknown file %q", name)
		}
		for _, fragment := range section.TextFragments {
			hunk, ok := fill(fragment, files[i])
			if !ok {
				return nil, fmt.Errorf("internal error: git's patch runs past the end of file %d", i)
			}
			hunks[i] = append(hunks[i], hunk)
		}
	}
	for i, file := range files {
		if len(hunks[i]) == 0 && strings.Join(file.Old, "\n") != strings.Join(file.New, "\n") {
			return nil, fmt.Errorf("internal error: git's patch lacks changed file %d of %d", i+1, len(files))
		}
	}
	return hunks, nil
}

func fill(fragment *gitdiff.TextFragment, file Versions) (Hunk, bool) {
	hunk := Hunk{OldStart: int(fragment.OldPosition), NewStart: int(fragment.NewPosition)}
	before, after := hunk.OldStart, hunk.NewStart
	for _, l := range fragment.Lines {
		line, side := Line{Op: Kept, Number: after}, file.New
		switch l.Op {
		case gitdiff.OpAdd:
			line.Op = Added
			after++
		case gitdiff.OpDelete:
			line, side = Line{Op: Removed, Number: before}, file.Old
			before++
		default:
			before++
			after++
		}
		if line.Number < 1 || line.Number > len(side) {
			return hunk, false
		}
		line.Text = side[line.Number-1]
		hunk.Lines = append(hunk.Lines, line)
	}
	return hunk, true
}

// Count gives the number of lines in hunks that have the given mark.
func Count(hunks []Hunk, op Op) int {
	n := 0
	for _, hunk := range hunks {
		for _, line := range hunk.Lines {
			if line.Op == op {
				n++
			}
		}
	}
	return n
}

// Unified writes hunks as a patch does.
func Unified(hunks []Hunk) string {
	var b strings.Builder
	for i, hunk := range hunks {
		before, after := len(hunk.Lines)-Count(hunks[i:i+1], Added), len(hunk.Lines)-Count(hunks[i:i+1], Removed)
		fmt.Fprintf(&b, "@@ -%d,%d +%d,%d @@\n", hunk.OldStart, before, hunk.NewStart, after)
		for _, line := range hunk.Lines {
			fmt.Fprintf(&b, "%c%s\n", line.Op, line.Text)
		}
	}
	return b.String()
}

// Numbers are a line's numbers in both versions. One is 0 in a version that lacks the line.
type Numbers struct{ Old, New int }

// Numbers gives those of each of the hunk's lines.
func (h Hunk) Numbers() []Numbers {
	numbers, old := make([]Numbers, len(h.Lines)), h.OldStart
	for i, line := range h.Lines {
		if line.Op != Added {
			numbers[i].Old = old
			old++
		}
		if line.Op != Removed {
			numbers[i].New = line.Number
		}
	}
	return numbers
}
