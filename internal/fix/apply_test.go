package fix

import (
	"maps"
	"os"
	"strings"
	"testing"

	"inquest/internal/testkit/gittest"
)

// staged gives a working tree, and writes that change a, create new/b and change c.
func staged(t *testing.T) (*gittest.Repo, *os.Root, []write) {
	t.Helper()
	r := gittest.New(t, "main")
	r.Write(gittest.Files{"a": "old", "c": "old"})
	root, err := os.OpenRoot(r.Dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = root.Close() })
	var writes []write
	for _, name := range []string{"a", "new/b", "c"} {
		w, err := look(root, name)
		if err != nil {
			t.Fatal(err)
		}
		w.content = []byte("fixed")
		writes = append(writes, w)
	}
	return r, root, writes
}

func expect(t *testing.T, r *gittest.Repo, want gittest.Files) {
	t.Helper()
	got := gittest.Files{}
	for _, name := range []string{"a", "new/b", "c"} {
		if data, err := os.ReadFile(r.Path(name)); err == nil {
			got[name] = string(data)
		}
	}
	if !maps.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAKillWhileApplying(t *testing.T) {
	const dir = stagingPrefix + "x"
	for name, test := range map[string]struct {
		meanwhile func(*os.Root) error
		notice    string
		want      gittest.Files
	}{
		"the next run finishes it": {
			func(*os.Root) error { return nil },
			"now all in place",
			gittest.Files{"a": "fixed", "new/b": "fixed", "c": "fixed"},
		},
		"but not over a later edit": {
			func(root *os.Root) error { return root.WriteFile("c", []byte("mine"), 0o644) },
			"c has changed meanwhile",
			gittest.Files{"a": "fixed", "c": "mine"},
		},
		"nor from a list that git could have written": {
			func(root *os.Root) error { return root.Chmod(dir+"/"+listName, 0o644) },
			"",
			gittest.Files{"a": "fixed", "c": "old"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			r, root, writes := staged(t)
			if err := stageAll(root, dir, writes); err != nil {
				t.Fatal(err)
			}
			if _, err := move(root, dir, writes[:1]); err != nil {
				t.Fatal(err)
			}
			if err := test.meanwhile(root); err != nil {
				t.Fatal(err)
			}
			notices, err := Resume(r.Dir)
			if said := strings.Join(notices, ""); err != nil || !strings.Contains(said, test.notice) || (said == "") != (test.notice == "") {
				t.Errorf("got %q, %v", notices, err)
			}
			expect(t, r, test.want)
			if notices, err := Resume(r.Dir); notices != nil || err != nil {
				t.Errorf("the second time: %q, %v", notices, err)
			}
		})
	}
}

func TestAnEditAtTheLastMomentChangesNothing(t *testing.T) {
	r, root, writes := staged(t)
	r.Write(gittest.Files{"c": "mine"})
	if err := apply(root, writes); err == nil {
		t.Error("no error")
	}
	expect(t, r, gittest.Files{"a": "old", "c": "mine"})
}

func TestAFailureHalfwayIsTakenBack(t *testing.T) {
	r, root, writes := staged(t)
	// Once new/b is a file, nothing can go under it.
	if err := apply(root, append(writes, write{Path: "new/b/d"})); err == nil {
		t.Error("no error")
	}
	expect(t, r, gittest.Files{"a": "old", "c": "old"})
}
