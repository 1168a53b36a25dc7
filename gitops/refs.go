package gitops

import (
	"bufio"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/pullwright/pullwright/internal/lazy"
)

// Refs are handled here rather than by go-git, which ignores Git's .lock files, lists them as
// refs, and leaves an empty ref file behind when a swap of a packed ref fails.

const branchPrefix = "refs/heads/"

// badRef matches what `git check-ref-format` rejects.
var badRef = lazy.MustCompile(`[\x00-\x20\x7f~^:?*\[\\]|\.\.|@\{|//|(^|/)\.|\.lock(/|$)|^/|[/.]$|^$`)

// readRef returns a ref's id, or "ref: " and the name that it points to, or "" if it does not exist.
func (r *Repo) readRef(name string) (string, error) {
	dir := r.commonDir
	if !strings.HasPrefix(name, "refs/") {
		dir = r.gitDir
	}
	path := filepath.Join(dir, name)
	data, err := os.ReadFile(path)
	if err == nil {
		value, _, _ := strings.Cut(strings.TrimSpace(string(data)), "\t") // FETCH_HEAD goes on after a tab
		if !plumbing.IsHash(value) && !strings.HasPrefix(value, "ref: ") {
			return "", fmt.Errorf("the ref %s is broken; restore or delete %s", name, path)
		}
		return value, nil
	}
	if !isAbsent(err) && !isDir(path) {
		return "", err
	}
	value := ""
	err = r.eachPackedRef(func(packed, id string) {
		if packed == name {
			value = id
		}
	})
	return value, err
}

func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.ENAMETOOLONG)
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func (r *Repo) eachPackedRef(visit func(name, id string)) error {
	file, err := os.Open(filepath.Join(r.commonDir, "packed-refs"))
	if isAbsent(err) {
		return nil
	} else if err != nil {
		return err
	}
	defer file.Close()
	lines := bufio.NewScanner(file)
	for lines.Scan() {
		if id, name, ok := strings.Cut(lines.Text(), " "); ok && id != "#" {
			visit(name, id)
		}
	}
	return lines.Err()
}

// refNames lists, in order, the refs below a prefix that ends in a slash.
func (r *Repo) refNames(prefix string) ([]string, error) {
	var names []string
	top := filepath.Join(r.commonDir, prefix)
	err := filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		if isAbsent(err) {
			return nil
		}
		if err == nil && !entry.IsDir() && path != top {
			if name := prefix + filepath.ToSlash(path[len(top)+1:]); !badRef.MatchString(name) {
				names = append(names, name)
			}
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	err = r.eachPackedRef(func(name, _ string) {
		if strings.HasPrefix(name, prefix) {
			names = append(names, name)
		}
	})
	slices.Sort(names)
	return slices.Compact(names), err
}

// checkRoom refuses a new ref whose name is a folder of another ref, or the other way round.
func (r *Repo) checkRoom(name string) error {
	namespace := strings.Join(strings.SplitN(name, "/", 3)[:2], "/") + "/"
	others, err := r.refNames(namespace)
	for _, other := range others {
		if strings.HasPrefix(name, other+"/") || strings.HasPrefix(other, name+"/") {
			return clashError(strings.TrimPrefix(name, branchPrefix), strings.TrimPrefix(other, branchPrefix))
		}
	}
	return err
}

func clashError(name, other string) error {
	return fmt.Errorf("%q cannot exist beside %q in Git; choose another name, or rename %q", name, other, other)
}

// swapRef sets a ref to `to` if check, which sees its value under Git's own lock, agrees.
// A ref that is at `to` already is left alone.
func (r *Repo) swapRef(name, to string, check func(current string) error) error {
	settled := func() (bool, error) {
		current, err := r.readRef(name)
		if err != nil || current == to {
			return true, err
		}
		if err = check(current); err == nil && current == "" {
			err = r.checkRoom(name)
		}
		return err != nil, err
	}
	if done, err := settled(); done { // before the lock, so that a refusal leaves no folder behind
		return err
	}
	path := filepath.Join(r.commonDir, name)
	lock, err := takeLock(path + ".lock")
	if err != nil {
		return err
	}
	done, err := settled()
	if !done {
		_, err = lock.WriteString(to + "\n")
	}
	if err = errors.Join(err, lock.Close()); err == nil && !done {
		removeEmptyDirs(path)
		if err = os.Rename(lock.Name(), path); err == nil {
			return nil
		}
	}
	return errors.Join(err, os.Remove(lock.Name()))
}

const (
	lockTries = 100
	lockPause = 5 * time.Millisecond
)

func takeLock(path string) (lock *os.File, err error) {
	for range lockTries {
		if err = os.MkdirAll(filepath.Dir(path), 0o777); err == nil {
			lock, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		}
		// Git holds a lock only briefly, and git pack-refs removes empty folders.
		if !errors.Is(err, fs.ErrExist) && !errors.Is(err, fs.ErrNotExist) {
			break
		}
		time.Sleep(lockPause)
	}
	if errors.Is(err, fs.ErrExist) {
		return nil, fmt.Errorf("another Git process holds %s; wait for it, or delete that file if none is running", path)
	} else if err != nil {
		return nil, fmt.Errorf("cannot lock a ref; check the repository's permissions and free space: %w", err)
	}
	return lock, nil
}

// removeEmptyDirs clears the folders that deleted refs have left where a ref is to go.
func removeEmptyDirs(path string) {
	entries, err := os.ReadDir(path)
	if err != nil {
		return
	}
	for _, entry := range entries {
		if entry.IsDir() {
			removeEmptyDirs(filepath.Join(path, entry.Name()))
		}
	}
	_ = os.Remove(path) // if it is not empty, the rename reports that
}
