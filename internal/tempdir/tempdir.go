// Package tempdir makes temporary folders that the next Pullwright removes if this one is killed.
//
// Beside each folder is a file that its process keeps locked. The system frees the lock however the process ends, so a
// folder whose file can be locked has been abandoned.
package tempdir

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
)

const (
	// Names are short because the path of a Unix socket in such a folder may have only about 100 bytes.
	prefix      = "pw"
	randomChars = 8
	lockSuffix  = ".pullwright-lock"
)

// Dir is a temporary folder that only this user can enter.
type Dir struct {
	// Path is absolute, and has no link in it.
	Path string
	lock *flock.Flock
}

// Make creates a folder in the system's temporary folder.
func Make() (*Dir, error) {
	dir, err := MakeIn(os.TempDir())
	if err != nil {
		return nil, fmt.Errorf("cannot make a temporary folder: %w; set TMPDIR to a writable folder", err)
	}
	return dir, nil
}

// MakeIn creates a folder in parent, which must exist.
func MakeIn(parent string) (*Dir, error) {
	parent, err := filepath.Abs(parent)
	if err == nil {
		parent, err = filepath.EvalSymlinks(parent)
	}
	if err != nil {
		return nil, err
	}
	for {
		d := at(filepath.Join(parent, prefix+strings.ToLower(rand.Text()[:randomChars])), os.O_CREATE|os.O_EXCL)
		locked, err := d.lock.TryLock()
		if err != nil {
			return nil, err
		}
		// A sweep may have taken the new file for an abandoned one before it was locked.
		if _, err := os.Lstat(d.lock.Path()); !locked || err != nil {
			_ = d.lock.Close()
			continue
		}
		if err := os.Mkdir(d.Path, 0o700); err != nil {
			return nil, errors.Join(err, d.unlock())
		}
		return d, nil
	}
}

func at(path string, flags int) *Dir {
	return &Dir{Path: path, lock: flock.New(path+lockSuffix, flock.SetFlag(flags|os.O_RDWR))}
}

// Remove deletes the folder, read-only parts included. It may be called again, and on nil.
func (d *Dir) Remove() error {
	if d == nil || !d.lock.Locked() {
		return nil
	}
	if err := RemoveAll(d.Path); err != nil {
		return errors.Join(err, d.lock.Close()) // the lock file stays, so a later sweep tries again
	}
	return d.unlock()
}

func (d *Dir) unlock() error {
	removed := os.Remove(d.lock.Path()) == nil
	err := d.lock.Close()
	if !removed { // Windows cannot delete an open file
		_ = os.Remove(d.lock.Path())
	}
	return err
}

// Sweep removes this user's abandoned folders from parent. If before is not nil, it sees each of them first.
// Tidying is no reason for a command to fail, so errors are ignored.
func Sweep(parent string, before func(path string)) {
	folder, err := os.Open(parent)
	if err != nil {
		return
	}
	names, _ := folder.Readdirnames(-1)
	folder.Close()
	for _, name := range names {
		name, isLock := strings.CutSuffix(name, lockSuffix)
		if !isLock || !strings.HasPrefix(name, prefix) || len(name) != len(prefix)+randomChars {
			continue
		}
		d := at(filepath.Join(parent, name), 0)
		if info, err := os.Lstat(d.lock.Path()); err != nil || !info.Mode().IsRegular() || !ownedByUser(info) {
			continue
		}
		if locked, _ := d.lock.TryLock(); locked {
			if before != nil {
				before(d.Path)
			}
			_ = d.Remove()
		}
	}
}

// RemoveAll is os.RemoveAll for a folder in which a program may have left others without write permission.
func RemoveAll(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700) // RemoveAll reports what is still in the way
		}
		return nil
	})
	return os.RemoveAll(dir)
}
