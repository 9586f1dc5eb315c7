package change

import (
	"slices"

	"inquest/internal/source/filetype"
	"inquest/internal/source/git"
	"inquest/internal/source/snapshot"
)

// withholdCopies keeps a secret file secret when the change renames or copies it. Where that could be a trick to get
// a file past the reviewers, by giving it a twin with a secret's name, the file is a gap.
func (l *loader) withholdCopies(files map[string]File) {
	old, current := secretBlobs(l.Before), secretBlobs(l.After)
	before, after := map[string]bool{}, map[string]bool{}
	for name, file := range files {
		id := l.After.Entry(file.New).ID
		switch {
		case file.underBothNames(filetype.IsSecret), filetype.IsTemplate(name) && !filetype.IsSecret(file.Old):
			continue
		case slices.ContainsFunc(file.Names(), filetype.IsSecret) || old[id]:
			file.Lost = slices.ContainsFunc(file.Names(), filetype.IsSource)
		case current[id]:
			file.Lost = true
		default:
			continue
		}
		before[file.Old], after[file.New] = file.Old != file.New, true
		if file.Lost {
			file.Excluded = "withheld, since it has the content of a secret file"
		}
		files[name] = file
	}
	l.Before, l.After = l.Before.Withholding(before), l.After.Withholding(after)
}

func secretBlobs(side *snapshot.Snapshot) map[git.ID]bool {
	blobs := map[git.ID]bool{}
	for _, name := range side.Paths() {
		// An empty secret file says nothing of other empty files.
		if entry := side.Entry(name); entry.Size > 1 && filetype.IsSecret(name) {
			blobs[entry.ID] = true
		}
	}
	return blobs
}
