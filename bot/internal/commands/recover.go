package commands

import (
	"os"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/tempdir"
	"github.com/pullwright/pullwright/pipeline"
)

// openRepo opens the repository of a command, after removing what any killed Pullwright has left.
func openRepo(path string) (*gitops.Repo, error) {
	killed := false
	tempdir.Sweep(os.TempDir(), func(string) { killed = true })
	repo, err := gitops.Open(path)
	if err == nil && (repo.Recover() || killed) {
		pipeline.Recover(repo)
	}
	return repo, err
}
