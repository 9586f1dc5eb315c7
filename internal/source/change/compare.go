package change

import (
	"context"
	"fmt"

	"inquest/internal/source/diff"
	"inquest/internal/source/filetype"
	"inquest/internal/source/git"
	"inquest/internal/source/snapshot"
	"inquest/internal/text"
)

// maxDataBytes is the largest diff that is reviewed in a data file.
const maxDataBytes = 256 << 10

// compare gives every reviewable file its hunks.
func (l *loader) compare(ctx context.Context) error {
	pairs, versions := make([]git.Pair, len(l.Files)), make([]diff.Versions, len(l.Files))
	err := l.eachFile(ctx, func(i int, file *File) error {
		if file.Excluded != "" {
			return nil
		}
		before, after, err := l.Versions(*file)
		if err != nil {
			return err
		}
		versions[i], file.Notes = diff.Versions{Old: before.Lines, New: after.Lines}, l.notes(*file, before, after)
		if l.Before.Entry(file.Old).ID == l.After.Entry(file.New).ID {
			versions[i] = diff.Versions{} // some secret rules go by the name, so one blob may be masked in two ways
			return nil
		}
		if pairs[i].Old, err = l.blob(ctx, l.Before, file.Old, before); err != nil {
			return err
		}
		pairs[i].New, err = l.blob(ctx, l.After, file.New, after)
		return err
	})
	if err != nil || len(l.Files) == 0 {
		return err
	}
	patch, err := l.store.Patch(ctx, pairs)
	if err != nil {
		return err
	}
	hunks, err := diff.Parse(patch, versions)
	for i := range hunks {
		l.setHunks(&l.Files[i], hunks[i])
	}
	return err
}

// blob gives the object whose lines are those of file, or "" if it has none.
func (l *loader) blob(ctx context.Context, side *snapshot.Snapshot, name string, file *snapshot.File) (git.ID, error) {
	if len(file.Lines) == 0 {
		return "", nil
	}
	content, differs, err := side.Comparable(name)
	if err != nil || !differs {
		return side.Entry(name).ID, err
	}
	return l.store.Write(ctx, content)
}

func (l *loader) setHunks(file *File, hunks []diff.Hunk) {
	switch {
	case file.Excluded != "":
	case len(hunks) == 0 && (file.Old == "" || file.New == ""):
		file.Notes = append(file.Notes, "empty")
	case len(hunks) == 0:
		file.Notes = append(file.Notes, "no line of text changed")
	case file.underBothNames(filetype.IsData) && len(diff.Unified(hunks)) > maxDataBytes:
		file.Excluded = "data, with more than 256 KiB changed"
	default:
		file.Hunks = hunks
	}
}

// notes says what changed about a file besides its lines.
func (l *loader) notes(file File, before, after *snapshot.File) []string {
	var notes []string
	switch {
	case file.Old == "":
		notes = append(notes, "new file")
	case file.New == "":
		notes = append(notes, "deleted")
	case file.Old != file.New:
		notes = append(notes, "renamed from "+text.Name(file.Old))
	}
	kinds := map[git.Mode]string{
		git.Regular: "a plain file", git.Executable: "executable", git.Symlink: "a symbolic link", git.Submodule: "a submodule",
	}
	switch was, is := l.Before.Entry(file.Old).Mode, l.After.Entry(file.New).Mode; {
	case was != "" && is != "" && was != is:
		notes = append(notes, fmt.Sprintf("was %s, is now %s", kinds[was], kinds[is]))
	case is == git.Symlink:
		notes = append(notes, kinds[is])
	case len(before.Lines) > 0 && len(after.Lines) > 0 && before.Ending != after.Ending:
		notes = append(notes, fmt.Sprintf("line endings were %s, are now %s", before.Ending, after.Ending))
	}
	return notes
}
