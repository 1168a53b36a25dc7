package gitops

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/pullwright/pullwright/gitops/internal/worktree"
	"github.com/pullwright/pullwright/internal/tempdir"
)

const (
	// staleAge is how long a ref's lock file must have stood before it counts as abandoned. Git holds one for milliseconds.
	staleAge = 2 * time.Second
	// stagedList, in a work folder, names the files that Apply has put beside the user's. They are separated by NULs.
	stagedList = "staged"
)

func (r *Repo) workParent() string { return filepath.Join(r.commonDir, "pullwright", "tmp") }

// workDir is this process's own folder in the Git directory. It is made on first use, and Close removes it.
func (r *Repo) workDir() (string, error) {
	r.workMu.Lock()
	defer r.workMu.Unlock()
	if r.work == nil {
		err := os.MkdirAll(r.workParent(), 0o777)
		if err == nil {
			r.work, err = tempdir.MakeIn(r.workParent())
		}
		if err != nil {
			return "", err
		}
	}
	return r.work.Path, nil
}

// Recover removes what killed Pullwright processes have left in the repository and its work trees: unfinished
// objects, files that Apply had not yet put in place, and the locks of Pullwright's own refs. It reports whether
// it found the folder of such a process.
func (r *Repo) Recover() (found bool) {
	tempdir.Sweep(r.workParent(), func(work string) {
		found = true
		list, _ := os.ReadFile(filepath.Join(work, stagedList)) // only Apply writes one
		for path := range strings.SplitSeq(string(list), "\x00") {
			if worktree.IsStaged(path) {
				_ = os.Remove(path)
			}
		}
	})
	var locks []string
	_ = filepath.WalkDir(filepath.Join(r.commonDir, "refs", "pullwright"), func(path string, _ fs.DirEntry, _ error) error {
		if strings.HasSuffix(path, ".lock") {
			locks = append(locks, path)
		}
		return nil
	})
	r.clearStaleLocks(locks...)
	return found
}

// noteStaged lists a file for Recover before Apply creates it.
func (r *Repo) noteStaged(name string) error {
	work, err := r.workDir()
	if err != nil {
		return err
	}
	list, err := os.OpenFile(filepath.Join(work, stagedList), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer list.Close()
	_, err = list.WriteString(filepath.Join(r.root, name) + "\x00")
	return err
}

func (r *Repo) updatesLock() *flock.Flock {
	return flock.New(filepath.Join(r.commonDir, "pullwright", "ref-updates"))
}

// announceUpdate keeps other processes from clearing locks while this one's git may hold one, however slow it is.
func (r *Repo) announceUpdate() (done func()) {
	lock := r.updatesLock()
	_ = os.MkdirAll(filepath.Dir(lock.Path()), 0o777) // if either fails, the age of a lock still protects it
	_ = lock.RLock()
	return func() { _ = lock.Close() }
}

// clearStaleLocks removes lock files of refs that only Pullwright moves, if their process is gone. It reports whether
// it removed one.
func (r *Repo) clearStaleLocks(paths ...string) (cleared bool) {
	for _, path := range paths {
		first, err := os.Lstat(path)
		if err != nil {
			continue
		}
		stands := func() bool {
			now, err := os.Lstat(path)
			return err == nil && os.SameFile(first, now) && now.ModTime().Equal(first.ModTime())
		}
		// A lock that is dated in the future is waited for no longer than a new one.
		for end := time.Now().Add(min(staleAge, staleAge-time.Since(first.ModTime()))); stands() && time.Now().Before(end); {
			time.Sleep(20 * time.Millisecond)
		}
		lock := r.updatesLock()
		_ = os.MkdirAll(filepath.Dir(lock.Path()), 0o777) // TryLock fails without it
		if alone, _ := lock.TryLock(); alone && stands() && os.Remove(path) == nil {
			cleared = true
		}
		_ = lock.Close()
	}
	return cleared
}
