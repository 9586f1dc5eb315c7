package diff

import (
	"strings"
	"testing"
)

const patch = "diff --git a/0 b/0\nindex 1111111..2222222 100644\n--- a/0\n+++ b/0\n@@ -1,2 +1,2 @@\n raw\n-raw\n+raw\n"

func TestTextComesFromTheVersions(t *testing.T) {
	hunks, err := Parse(patch, []Versions{{Old: []string{"a", "b"}, New: []string{"a", "c"}}})
	if err != nil {
		t.Fatal(err)
	}
	if got, want := Unified(hunks[0]), "@@ -1,2 +1,2 @@\n a\n-b\n+c\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAPatchThatDisagreesWithTheListIsAnError(t *testing.T) {
	changed := Versions{Old: []string{"a", "b"}, New: []string{"a", "c"}}
	for want, files := range map[string][]Versions{
		"lacks changed file 2 of 2": {changed, changed},
		"past the end":              {{Old: []string{"a"}, New: []string{"a"}}},
		"unknown file":              {},
	} {
		if _, err := Parse(patch, files); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
