package wording

import (
	"fmt"
	"testing"

	"github.com/pullwright/pullwright/gitops"
)

func TestDescribedFilesAreAsked(t *testing.T) {
	repo, err := gitops.Init(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer repo.Close()
	empty, _ := repo.Snapshot("")
	for request, want := range map[string]string{
		"Write a program in two files. a.py has the parser. `b.py` should print the result.": "[a.py b.py]",
		"The import crashes. mine.py has these lines.":                                       "[]",
	} {
		if got := fmt.Sprint(FilesToChange(request, empty, nil)); got != want {
			t.Errorf("%q: got %s, want %s", request, got, want)
		}
	}
}
