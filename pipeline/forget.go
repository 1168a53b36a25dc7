package pipeline

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/pipeline/internal/run"
)

// Busy reports whether a process on this machine is advancing the run.
func Busy(repo *gitops.Repo, id string) bool {
	if _, err := os.Stat(record.Dir(repo, id)); err != nil {
		return false
	}
	unlock, err := lock(repo, id)
	if err == nil {
		unlock()
	}
	return err != nil
}

// Forget deletes a run's record and its local files, if the record is still at version. Before that, and while
// nothing can advance the run, it calls first, whose error keeps the record.
func Forget(ctx context.Context, repo *gitops.Repo, id, version string, first func() error) error {
	unlock, err := lock(repo, id)
	if err != nil {
		return err
	}
	now, _, err := repo.LoadRun(id)
	if err == nil && now != version {
		err = fmt.Errorf("run %s has moved on since it was listed", id)
	}
	if err == nil {
		err = first()
	}
	if err == nil {
		err = repo.DeleteRun(ctx, id, version)
	}
	if unlock(); err != nil { // Windows cannot delete an open file
		return err
	}
	return os.RemoveAll(record.Dir(repo, id))
}

// CacheBytes is the size of the caches that the repository's runs share.
func CacheBytes(repo *gitops.Repo) (size int64) {
	walkCaches(repo, func(_ string, info fs.FileInfo) {
		if !info.IsDir() {
			size += info.Size()
		}
	})
	return size
}

// DropCaches deletes those caches. No run may be at work.
func DropCaches(repo *gitops.Repo) error {
	walkCaches(repo, func(path string, info fs.FileInfo) {
		if info.IsDir() && info.Mode().Perm()&0o700 != 0o700 { // as in Go's module cache
			_ = os.Chmod(path, 0o700) // if this fails, so does the removal
		}
	})
	return os.RemoveAll(run.CacheDir(repo, ""))
}

// walkCaches follows no link, and passes over what it cannot read.
func walkCaches(repo *gitops.Repo, visit func(path string, info fs.FileInfo)) {
	_ = filepath.WalkDir(run.CacheDir(repo, ""), func(path string, _ fs.DirEntry, _ error) error {
		if info, err := os.Lstat(path); err == nil {
			visit(path, info)
		}
		return nil
	})
}

// Recover removes what killed processes have left among the runs' local files and the caches: half-written files, the
// page's journal, and the folder of a run that was never saved. Runs that are at work are left alone.
func Recover(repo *gitops.Repo) {
	saved, err := repo.RunCommits()
	if err != nil {
		return
	}
	runs, _ := os.ReadDir(record.Dir(repo, "")) // there may be none yet
	busy := false
	for _, entry := range runs {
		id := entry.Name()
		left := filesIn(record.Dir(repo, id), "*.new", "live.jsonl")
		if saved[id] == "" && len(filesIn(record.Dir(repo, id), "report.md", "prompts")) == 0 {
			left = []string{record.Dir(repo, id)}
		}
		if len(left) > 0 && Busy(repo, id) {
			busy, left = true, nil
		}
		for _, path := range left {
			_ = os.RemoveAll(path) // `clean` tries again
		}
	}
	for _, path := range filesIn(run.CacheDir(repo, "locate"), "*.tmp*") {
		if !busy {
			_ = os.Remove(path)
		}
	}
}

func filesIn(dir string, patterns ...string) (paths []string) {
	for _, pattern := range patterns {
		names, _ := fs.Glob(os.DirFS(dir), pattern) // the patterns are constants
		for _, name := range names {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	return paths
}
