package check

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"inquest/internal/testkit/changetest"
	"inquest/internal/testkit/gittest"
)

func TestRun(t *testing.T) {
	old, added := "a = '"+gittest.Token(1)+"'\n", "b = '"+gittest.Token(2)+"'\n"
	guess := "api_key = '" + gittest.Random(3, 24) + "'\n"
	conflict := strings.Repeat("<", 7) + " HEAD\na\n=======\nb\n" + strings.Repeat(">", 7) + " topic\n"
	found, err := Run(changetest.Between(t, gittest.Files{
		"moved.py": old, "removed.py": old + "x\n", "fixture.txt": conflict, ".env.test": "A=1\n", "vendor/a.js": "a\n",
	}, gittest.Files{
		"moved.py": "import os\n" + old, "removed.py": "x\n", "fixture.txt": "intro\n" + conflict, ".env.test": "A=2\n",
		"added.py": "x\n" + added + added, "vendor/a.js": added + guess, "guess.py": guess, "test_guess.py": guess,
		".env": "A=3\n", ".env.example": "A=\n", "ca.pem": "certificate\n",
		"n.ipynb":  `{"cells": [{"cell_type": "code", "source": "print(key)", "outputs": ["` + gittest.Token(4) + `"]}]}`,
		"merge.go": "a\n" + conflict, "guide.md": "Title\n=======\n```\n" + conflict + "```\n", "broken.md": "```\ncode\n```\n" + conflict,
	}))
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, f := range found {
		got = append(got, fmt.Sprint(f.Where(), " ", f.Severity, " ", f.Category))
	}
	if diff := cmp.Diff([]string{
		".env high security", "added.py:2 critical security", "broken.md:4 high correctness", "ca.pem medium security", "guess.py:1 high security",
		"merge.go:2 high correctness", "n.ipynb critical security", "test_guess.py:1 low security", "vendor/a.js:1 critical security",
	}, got); diff != "" {
		t.Error(diff)
	}
	if all := fmt.Sprint(found); strings.Contains(all, "ghp_") || strings.Contains(all, "A=3") {
		t.Errorf("a finding holds a secret: %s", all)
	}
}
