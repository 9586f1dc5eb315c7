package edit

import (
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"inquest/internal/source/change"
	"inquest/internal/source/filetype"
	"inquest/internal/source/git"
	"inquest/internal/source/redact"
	"inquest/internal/source/target"
	"inquest/internal/text"
)

// gitsOwn matches git's folder and the files that steer git, under every name that a file system may give them.
var gitsOwn = regexp.MustCompile(`(?i)(?:^|/)(?:\.git|git~\d|\.gitattributes|\.gitmodules)[. ]*(?:/|$)`)

// allows says why a fix may not write a file, if it may not.
func (t Tree) allows(name string, exists bool) error {
	c := t.Change
	changed, _ := c.File(name)
	switch {
	case !fs.ValidPath(strings.ToValidUTF8(name, "_")) || name == "." || !exists && (strings.ContainsAny(name, `\:`) || text.Name(name) != name):
		return errors.New("that is not a plain path from the repository's root")
	case gitsOwn.MatchString(name):
		return errors.New("a fix may not change git's own files")
	case change.Steers(name) || target.Under(strings.ToLower(name), ".context"):
		return errors.New("a fix may not change the settings, rules or records of its own review")
	case filetype.IsSecret(name):
		return errors.New("a fix may not write a secret file")
	case len(c.Paths) > 0 && !slices.ContainsFunc(c.Paths, func(dir string) bool { return target.Under(name, dir) }):
		return fmt.Errorf("it is outside the paths that the user named (%s)", text.Name(text.List(c.Paths, 5)))
	case c.After.Entry(name).Mode == git.Symlink:
		return errors.New("it is a link; edit the file that it leads to")
	case strings.HasSuffix(name, ".ipynb"):
		return errors.New("a notebook cannot be edited")
	case changed.Excluded != "" || t.unreviewed(name):
		return errors.New("it is generated, vendored or otherwise excluded, so no review would see the edit")
	case exists:
		return nil
	}
	if i := slices.IndexFunc(c.After.Paths(), func(other string) bool { return clash(name, other) }); i >= 0 {
		return fmt.Errorf("it cannot be created beside %s", text.Name(c.After.Paths()[i]))
	}
	return nil
}

func (t Tree) unreviewed(name string) bool {
	if file, err := t.Change.After.Read(name); err == nil && filetype.IsGenerated(file.Lines) {
		return true
	}
	return filetype.IsLock(name) || filetype.VendorFolder(name) != "" ||
		slices.ContainsFunc(t.Exclude, func(glob string) bool { return filetype.Matches(glob, name) })
}

// keepsSecrets refuses a fix that takes away what a secret is known by, such as the line that begins a private key.
// The next review would be sent the rest.
func (t Tree) keepsSecrets(fix Fix) error {
	files, err := t.Apply(fix)
	for _, name := range fix.Files() {
		if before, unread := t.Change.After.Read(name); err == nil && unread == nil && len(before.Secrets) > 0 {
			after, _ := t.Redactor.File(name, text.Decode(files[name]))
			if strings.Count(after, redact.Placeholder) < strings.Count(strings.Join(before.Lines, "\n"), redact.Placeholder) {
				return fmt.Errorf("the edits of %s would unmask a secret; leave the lines around it alone", text.Name(name))
			}
		}
	}
	return err
}

// clash reports whether two files cannot both exist everywhere: one is the other's folder, or its twin in letter case.
func clash(a, b string) bool {
	a, b = strings.ToLower(a), strings.ToLower(b)
	return target.Under(a, b) || target.Under(b, a)
}
