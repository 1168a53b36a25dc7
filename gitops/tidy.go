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
	names, err := r.refNames(branchPrefix)
	if len(names) > 0 && err == nil {
		_, err = r.localGit(ctx, localCall{stdin: "delete " + strings.Join(names, "\ndelete ") + "\n"}, "update-ref", "--no-deref", "--stdin")
	}
	if err == nil {
		_, err = r.localGit(ctx, localCall{}, "-c", "gc.auto=6700", "-c", "gc.autoDetach=false", "gc", "--auto", "--quiet") // Git's own default
	}
	return err
}
