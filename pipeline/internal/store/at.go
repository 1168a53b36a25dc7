package store

import (
	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/audit"
)

// LoadAt reads the record that a commit holds.
func LoadAt(repo *gitops.Repo, commit string) (*audit.Record, error) {
	files, err := repo.Snapshot(commit)
	if err != nil {
		return nil, err
	}
	return decode(files)
}
