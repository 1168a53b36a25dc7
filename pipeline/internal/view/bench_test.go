package view

import (
	"os"
	"testing"

	"github.com/pullwright/pullwright/gitops"
)

// BenchmarkLook times searches at the head of the repository in PULLWRIGHT_BENCH_REPO. The targets suit Django.
func BenchmarkLook(b *testing.B) {
	if os.Getenv("PULLWRIGHT_BENCH_REPO") == "" {
		b.Skip("set PULLWRIGHT_BENCH_REPO")
	}
	repo, err := gitops.Open(os.Getenv("PULLWRIGHT_BENCH_REPO"))
	if err != nil {
		b.Fatal(err)
	}
	defer repo.Close()
	head, _, err := repo.Resolve("HEAD")
	if err != nil {
		b.Fatal(err)
	}
	tree, err := repo.Snapshot(head)
	if err != nil {
		b.Fatal(err)
	}
	var index *Index
	b.Run("index", func(b *testing.B) {
		for b.Loop() {
			index = NewIndex()
			index.candidates(tree, "anything")
		}
	})
	for _, look := range []Look{{Uses, "get_or_create"}, {Uses, "QuerySet"}, {Uses, "self"}, {Uses, "get_or_craete"}, {Find, "cannot be used"}, {Find, "e"}, {Find, "Found Nowhere At All"}} {
		b.Run(look.String(), func(b *testing.B) {
			for b.Loop() {
				clear(index.files)
				reader := NewReader(index, tree)
				reader.Answer([]Look{look}, 4000, 20000)
			}
		})
	}
}
