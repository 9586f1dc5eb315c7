package suite

import (
	"errors"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// language is how one kind of project is tested. A file's name gets "./" in front, so that it is never read as a flag.
type language struct {
	marks      []string // the files that make a folder a project
	extensions []string
	loose      bool                           // its tests can run with no manifest
	tested     func(c *Copy, dir string) bool // if set, a folder that it refuses leaves its tests to one above
	commands   func(project) []Command
	single     func(p project, file string) (Command, error)
}

var errNoLanguage = errors.New("inquest can run a single test file only in Go, Python, JavaScript, TypeScript and Rust")

func languages() []language {
	return []language{
		{marks: []string{"go.mod"}, extensions: []string{".go"}, commands: goCommands, single: goSingle},
		{marks: []string{"Cargo.toml"}, extensions: []string{".rs"}, commands: rustCommands, single: rustSingle},
		{
			marks: []string{"package.json"}, extensions: strings.Fields(".js .mjs .cjs .jsx .ts .mts .cts .tsx"), loose: true,
			tested: func(c *Copy, dir string) bool { return c.script(dir, "test") != "" }, commands: nodeCommands, single: nodeSingle,
		},
		{marks: pythonMarks(), extensions: []string{".py"}, loose: true, commands: pythonCommands, single: pythonSingle},
		{marks: makefiles(), commands: makeCommands},
	}
}

const goTest = "go test -v -count=1"

func goCommands(p project) []Command {
	var packages []string
	for _, file := range p.changed {
		if dir := goPackageOf(file); !slices.Contains(packages, dir) && !strings.Contains(dir, "/testdata") && p.holds(dir, "_test.go") {
			packages = append(packages, dir)
		}
	}
	commands := []Command{p.command(All, goTest, "./..."), p.command(Lint, "go vet ./...")}
	if packages != nil {
		commands = append(commands, p.command(Narrow, goTest, packages...))
	}
	return commands
}

func goPackageOf(file string) string { return strings.TrimSuffix("./"+path.Dir(file), "/.") }

// holds reports whether a folder of the project has a file whose name ends in suffix.
func (p project) holds(dir, suffix string) bool {
	entries, _ := fs.ReadDir(p.files.FS(), path.Join(p.dir, dir)) // a folder that was deleted holds nothing
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return strings.HasSuffix(e.Name(), suffix) })
}

var goTestName = regexp.MustCompile(`(?m)^func (Test\w*)\(\w+ \*testing\.T\)`)

func goSingle(p project, file string) (Command, error) {
	var names []string
	for _, match := range goTestName.FindAllStringSubmatch(p.read(p.dir, file), -1) {
		names = append(names, match[1])
	}
	if !strings.HasSuffix(file, "_test.go") || names == nil {
		return Command{}, errors.New("a Go test is a Test function in a file whose name ends in _test.go")
	}
	return p.command(Narrow, goTest, "-run", "^("+strings.Join(names, "|")+")$", goPackageOf(file)), nil
}

func rustCommands(p project) []Command {
	return []Command{p.command(All, "cargo test --no-fail-fast"), p.command(Lint, "cargo check --all-targets --message-format=short")}
}

func rustSingle(p project, file string) (Command, error) {
	if path.Dir(file) != "tests" {
		return Command{}, errors.New("a new Rust test file belongs in the tests folder beside Cargo.toml")
	}
	return p.command(Narrow, "cargo test", "--test="+strings.TrimSuffix(path.Base(file), ".rs")), nil
}

// script gives one of package.json's scripts. The one that `npm init` writes is none.
func (c *Copy) script(dir, name string) string {
	if script := gjson.Get(c.read(dir, "package.json"), "scripts."+name).Str; !strings.Contains(script, "no test specified") {
		return script
	}
	return ""
}

// nodeRunner gives the command that runs named files, and the flag with which `npm test` names every test.
func nodeRunner(p project) (line, verbose string) {
	script := p.script(p.dir, "test")
	for _, runner := range [][3]string{
		{"vitest", "vitest run", "--reporter=verbose"}, {"jest", "jest --runTestsByPath", "--verbose"}, {"mocha", "mocha", "--reporter=tap"},
	} {
		if words := strings.Fields(script); slices.Contains(words, runner[0]) {
			if !strings.ContainsAny(script[strings.LastIndex(script, runner[0]):], "&|;") { // or the flag would go to another program
				verbose = runner[2]
			}
			return runner[1] + " " + runner[2], verbose
		}
	}
	if strings.Contains(script, "tsx") {
		return "tsx --test --test-reporter=tap", ""
	}
	return "node --test --test-reporter=tap", ""
}

var nodeTestFile = regexp.MustCompile(`^(.+)[._-](?:test|spec)\.[cm]?[jt]sx?$`)

func nodeCommands(p project) []Command {
	line, verbose := nodeRunner(p)
	all, near := p.tests(nodeTestFile)
	var commands []Command
	switch {
	case verbose != "":
		commands = append(commands, p.command(All, "npm test --", verbose))
	case p.marked:
		commands = append(commands, p.command(All, "npm test"))
	case all != nil:
		commands = append(commands, p.command(All, line))
	}
	// Under a script that inquest does not know, a file may not run by itself.
	if near != nil && (verbose != "" || !p.marked || p.script(p.dir, "test") == "node --test") {
		commands = append(commands, p.command(Narrow, line, near...))
	}
	if p.script(p.dir, "lint") != "" {
		commands = append(commands, p.command(Lint, "npm run lint"))
	}
	return commands
}

var importsNodeTest = regexp.MustCompile(`["']node:test["']`)

func nodeSingle(p project, file string) (Command, error) {
	line, _ := nodeRunner(p)
	if importsNodeTest.MatchString(p.read(p.dir, file)) && !strings.Contains(line, "--test ") {
		line = "node --test --test-reporter=tap"
	}
	return p.command(Narrow, line, "./"+file), nil
}

func pythonMarks() []string {
	return []string{"pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini"}
}

const (
	pytest   = "python3 -m pytest -q -rfEp --tb=short --continue-on-collection-errors"
	unittest = "python3 -m unittest"
)

var (
	pythonTestFile = regexp.MustCompile(`^(?:test_?(.*)|(.+)_test)\.py$`)
	pytestStyle    = regexp.MustCompile(`(?m)^(?:(?:async )?def test|(?:import|from) pytest|class Test\w*:)`)
)

// usesPytest goes by the project's settings, and by how the given tests are written.
func (p project) usesPytest(tests []string) bool {
	return p.has(p.dir, "pytest.ini", "conftest.py", "tests/conftest.py") || strings.Contains(p.read(p.dir, pythonMarks()...), "pytest") ||
		slices.ContainsFunc(tests, func(file string) bool { return pytestStyle.MatchString(p.read(p.dir, file)) })
}

func pythonCommands(p project) (commands []Command) {
	all, near := p.tests(pythonTestFile)
	line := unittest + " -v"
	switch {
	case all == nil:
	case p.usesPytest(all):
		line = pytest
		commands = append(commands, p.command(All, pytest))
	default: // discovery would miss a folder without __init__.py
		commands = append(commands, p.command(All, line, all...))
	}
	if near != nil && len(near) < len(all) {
		commands = append(commands, p.command(Narrow, line, near...))
	}
	if p.has(p.dir, "ruff.toml", ".ruff.toml") || strings.Contains(p.read(p.dir, "pyproject.toml"), "[tool.ruff") {
		commands = append(commands, p.command(Lint, "ruff check --no-fix --output-format=concise"))
	}
	return commands
}

func pythonSingle(p project, file string) (Command, error) {
	if p.usesPytest([]string{file}) {
		return p.command(Narrow, pytest, "./"+file), nil
	}
	return p.command(Narrow, unittest+" -v", "./"+file), nil
}

// tests lists the project's test files, and those of them that changed or are named after a file that did.
func (p project) tests(pattern *regexp.Regexp) (all, near []string) {
	subjects := map[string]bool{}
	for _, file := range p.changed {
		subjects[strings.TrimSuffix(path.Base(file), path.Ext(file))] = true
	}
	_ = fs.WalkDir(p.files.FS(), p.dir, func(name string, entry fs.DirEntry, err error) error { // what cannot be listed has no tests
		if err != nil || entry.IsDir() && name != p.dir && (entry.Name() == nodeModules || entry.Name()[0] == '.') {
			return fs.SkipDir
		}
		if match := pattern.FindStringSubmatch(entry.Name()); match != nil && entry.Type().IsRegular() {
			file := strings.TrimPrefix(name, p.dir+"/")
			all = append(all, "./"+file)
			if subjects[strings.Join(match[1:], "")] || slices.Contains(p.changed, file) {
				near = append(near, "./"+file)
			}
		}
		return nil
	})
	return all, near
}

func makefiles() []string { return []string{"Makefile", "GNUmakefile", "makefile"} }

var makeTarget = regexp.MustCompile(`(?m)^(test|check|lint) *:(?:[^=]|$)`)

func makeCommands(p project) (commands []Command) {
	targets := map[string]bool{}
	for _, match := range makeTarget.FindAllStringSubmatch(p.read(p.dir, makefiles()...), -1) {
		targets[match[1]] = true
	}
	if targets["test"] {
		commands = append(commands, p.command(All, "make test"))
	} else if targets["check"] {
		commands = append(commands, p.command(All, "make check"))
	}
	if targets["lint"] {
		commands = append(commands, p.command(Lint, "make lint"))
	}
	return commands
}
