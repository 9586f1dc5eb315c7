package persona

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"inquest/internal/text"
)

// RepoFolder holds a repository's personas.
const RepoFolder = ".inquest/personas"

//go:embed builtin/*.md
var builtin embed.FS

// Template is the starting text of a new persona.
//
//go:embed template.md
var Template string

// Set is every persona in force, by name.
type Set map[string]Persona

// Load reads the built-ins, then the user's personas in home, then the repository's among guides.
// Each overrides the earlier ones by name.
func Load(home string, guides map[string]string) (set Set, notices []string, err error) {
	all, err := builtIns()
	if err != nil {
		return nil, nil, err
	}
	if home != "" {
		dir := filepath.Join(home, "personas")
		own, err := readFolder(os.DirFS(dir), dir)
		if err != nil {
			return nil, nil, err
		}
		all = append(all, own...)
	}
	for _, file := range slices.Sorted(maps.Keys(guides)) {
		if path.Dir(file) != RepoFolder || !isPersonaFile(file) {
			continue
		}
		p, err := Parse(file, guides[file])
		if err != nil {
			return nil, nil, err
		}
		if p.Model != "" {
			notices = append(notices, file+": model is ignored; only your own personas can name one.")
			p.Model = ""
		}
		all = append(all, p)
	}
	set = Set{}
	for _, p := range all {
		if err := set.add(p); err != nil {
			return nil, nil, err
		}
	}
	return set, notices, nil
}

func builtIns() ([]Persona, error) {
	folder, err := fs.Sub(builtin, "builtin")
	if err != nil {
		return nil, err
	}
	personas, err := readFolder(folder, "")
	for i := range personas {
		personas[i].Origin = BuiltIn
	}
	return personas, err
}

func isPersonaFile(name string) bool {
	name = strings.ToLower(path.Base(name))
	return strings.HasSuffix(name, ".md") && name != "readme.md" && !strings.HasPrefix(name, ".")
}

// readFolder parses the personas at the top of folder, whose place on disk is dir.
func readFolder(folder fs.FS, dir string) ([]Persona, error) {
	entries, err := fs.ReadDir(folder, ".")
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("reading personas in %s: %w", dir, err)
	}
	var personas []Persona
	for _, entry := range entries {
		if entry.IsDir() || !isPersonaFile(entry.Name()) {
			continue
		}
		data, err := fs.ReadFile(folder, entry.Name())
		if err != nil {
			return nil, fmt.Errorf("reading personas in %s: %w", dir, err)
		}
		p, err := Parse(filepath.Join(dir, entry.Name()), text.Decode(data))
		if err != nil {
			return nil, err
		}
		personas = append(personas, p)
	}
	return personas, nil
}

// add puts p in the set. An override keeps whatever it leaves unsaid.
func (s Set) add(p Persona) error {
	old, overrides := s[p.Name]
	if overrides && filepath.Dir(old.Origin) == filepath.Dir(p.Origin) {
		return fmt.Errorf("%s and %s both define the persona %s; rename one", old.Origin, p.Origin, p.Name)
	}
	if !p.routed() {
		p.Paths, p.Keywords, p.When = old.Paths, old.Keywords, old.When
	}
	if p.Kinds == nil {
		p.Kinds = old.Kinds
	}
	p.Lens, p.Model = cmp.Or(p.Lens, old.Lens), cmp.Or(p.Model, old.Model)
	p.Category = cmp.Or(p.Category, old.Category, p.Name)
	p.Description = cmp.Or(p.Description, old.Description, text.Clip(text.Line(strings.TrimLeft(p.Lens, "# ")), 200))
	p.Added = old.Added || !overrides && p.Origin != BuiltIn
	if p.Lens == "" && !p.Disabled {
		return fmt.Errorf("%s: the persona is empty; say what it should look for, or remove the file", p.Origin)
	}
	s[p.Name] = p
	return nil
}

// Sorted lists the personas by name.
func (s Set) Sorted() []Persona {
	return slices.SortedFunc(maps.Values(s), func(a, b Persona) int { return cmp.Compare(a.Name, b.Name) })
}

// Enabled lists the personas that routing may choose, by name.
func (s Set) Enabled() []Persona {
	return slices.DeleteFunc(s.Sorted(), func(p Persona) bool { return p.Disabled })
}

// Get finds a persona by name.
func (s Set) Get(name string) (Persona, error) {
	name = Canonical(name)
	if err := CheckName(name); err != nil {
		return Persona{}, err
	}
	p, ok := s[name]
	if !ok {
		return p, fmt.Errorf("no persona is called %q; there are %s", name, strings.Join(slices.Sorted(maps.Keys(s)), ", "))
	}
	return p, nil
}
