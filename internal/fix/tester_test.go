package fix

import (
	"reflect"
	"testing"

	"inquest/internal/suite"
)

func TestNotesKeepNamesThatAreNotUTF8(t *testing.T) {
	tests := newTester(&suite.Runner{}, nil, nil)
	var got []suite.Command
	if recall(tests, "key", &got) {
		t.Fatal("recalled what was never kept")
	}
	want := []suite.Command{{Role: suite.All, Dir: "caf\xe9", Args: []string{"make", "test"}}}
	if err := keep(tests, "key", want); err != nil || !recall(tests, "key", &got) || !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}
