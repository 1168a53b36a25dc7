package gitops

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Tidy readies a repository that serves only as a cache of its remotes, and that no other process is using:
// it removes the locks of killed processes, deletes all branches, and packs the objects if there are many.
func (r *Repo) Tidy(ctx context.Context) error {
	err := filepath.WalkDir(r.commonDir, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && filepath.Dir(path) == r.commonDir && entry.Name() != "refs":
			return fs.SkipDir
		case !entry.IsDir() && strings.HasSuffix(path, ".lock"):
			return os.Remove(path)
		}
		return nil
	})
	if err != nil {
		return err
	}
	if err = r.deleteRefs(ctx, branchPrefix); err == nil {
		_, err = r.localGit(ctx, localCall{settings: []string{"gc.auto=6700", "gc.autoDetach=false"}}, "gc", "--auto", "--quiet") // Git's own default
	}
	return err
}
