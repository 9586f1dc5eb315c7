// Package target turns what the user asked to review into two fixed trees.
package target

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"strings"
	"unicode"

	"inquest/internal/source/git"
)

// Scope says which uncommitted work is reviewed.
type Scope int

// The scopes. Only Default goes with a revision.
const (
	Default     Scope = iota // the branch's commits and all uncommitted work
	Staged                   // the index against HEAD
	Uncommitted              // the working tree against HEAD
	WholeFiles               // the working files under Paths, as if new
)

// Spec is what the user asked to review.
type Spec struct {
	Revision string // a branch, commit or range, or a pull request's number or URL
	Scope    Scope
	Base     string
	Paths    []string // as typed, relative to the folder that the repository was opened from
}

// Validate refuses a spec that is contradictory, or that a shell or git could take for more than a name.
func (s Spec) Validate() error {
	switch {
	case s.IsURL() && s.Scope == Default: // neither a shell nor git ever sees it
		return validName(s.Base)
	case s.Revision != "" && s.Scope != Default:
		return fmt.Errorf("give either the target %q or one of --staged, --uncommitted and --files", s.Revision)
	case s.Scope == WholeFiles && len(s.Paths) == 0:
		return errors.New("--files needs at least one file or folder")
	}
	return errors.Join(validName(s.Revision), validName(s.Base))
}

func validName(name string) error {
	const special = ";|&<>`$()'\"\\"
	odd := func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r) || strings.ContainsRune(special, r)
	}
	if strings.HasPrefix(name, "-") || strings.Contains(name, "..-") || strings.ContainsFunc(name, odd) {
		return fmt.Errorf("%q cannot be a target: it may not start with a dash, or hold white space or any of %s", name, special)
	}
	return nil
}

// RootedPaths rewrites typed paths from the repository's root. The root itself is ".".
func RootedPaths(repo *git.Repo, typed []string) ([]string, error) {
	var paths []string
	for _, name := range typed {
		rooted := path.Join(repo.Prefix, filepath.ToSlash(name))
		if filepath.IsAbs(name) {
			rooted = fromRoot(repo.Root, filepath.Clean(name))
		}
		if !filepath.IsLocal(rooted) {
			return nil, fmt.Errorf("%s is outside the repository %s", name, repo.Root)
		}
		paths = append(paths, rooted)
	}
	return paths, nil
}

func fromRoot(root, absolute string) string {
	// Git gives the root with links resolved.
	if dir, err := filepath.EvalSymlinks(filepath.Dir(absolute)); err == nil {
		absolute = filepath.Join(dir, filepath.Base(absolute))
	}
	rooted, _ := filepath.Rel(root, absolute) // "" on another volume, which is not local
	return filepath.ToSlash(rooted)
}

// Under reports whether name is dir or lies under it.
func Under(name, dir string) bool {
	return dir == "." || name == dir || strings.HasPrefix(name, dir+"/")
}
