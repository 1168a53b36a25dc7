package lessons

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/pullwright/pullwright/gitops"
)

const (
	schemaVersion = 1
	fileName      = "lessons.json"
	// swapTries bounds the tries against other processes that change the book.
	swapTries = 5
)

// Load reads this clone's book, which is empty at first.
func Load(repo *gitops.Repo) (*Book, error) {
	commit, err := repo.Lessons()
	if err != nil {
		return nil, err
	}
	return read(repo, commit)
}

func read(repo *gitops.Repo, commit string) (*Book, error) {
	book := &Book{SchemaVersion: schemaVersion}
	if commit == "" {
		return book, nil
	}
	files, err := repo.Snapshot(commit)
	if err != nil {
		return nil, err
	}
	data, err := files.Read(fileName)
	if err == nil {
		err = json.Unmarshal(data, book)
	}
	if book.SchemaVersion != schemaVersion {
		return nil, fmt.Errorf("the lessons' schema_version is %d and this Pullwright reads %d: update Pullwright", book.SchemaVersion, schemaVersion)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the lessons (%w): to start afresh, delete the ref %s", err, gitops.LessonsRef)
	}
	book.Lessons = slices.DeleteFunc(book.Lessons, func(l *Lesson) bool { return l == nil || l.ID == "" })
	book.tidy()
	return book, nil
}

func (b *Book) encode() []byte {
	data, _ := json.MarshalIndent(b, "", " ") // it was read from JSON, or made from a record that was
	return append(data, '\n')
}

// Update changes this clone's book. change may be called again if another process was faster.
func Update(repo *gitops.Repo, message string, change func(*Book)) error {
	for try := 1; ; try++ {
		commit, err := repo.Lessons()
		if err != nil {
			return err
		}
		book, err := read(repo, commit)
		if err != nil {
			return err
		}
		before := book.encode()
		if change(book); bytes.Equal(before, book.encode()) {
			return nil
		}
		err = repo.SaveLessons(commit, map[string][]byte{fileName: book.encode()}, message)
		if !errors.Is(err, fs.ErrExist) || try == swapTries {
			return err
		}
	}
}

// Exchange takes the remote's lessons, and gives it those that are Shared. What is pushed builds on the remote's
// commit alone, because this clone's history holds lessons from changes that were never merged.
func Exchange(ctx context.Context, repo *gitops.Repo, remote *gitops.Remote) error {
	for try := 1; ; try++ {
		if err := exchange(ctx, repo, remote); !errors.Is(err, gitops.ErrMoved) || try == swapTries {
			return err
		}
	}
}

func exchange(ctx context.Context, repo *gitops.Repo, remote *gitops.Remote) error {
	commits, err := remote.Fetch(ctx, gitops.LessonsRef)
	if err != nil {
		return err
	}
	previous := commits[gitops.LessonsRef]
	theirs, err := read(repo, previous)
	if err != nil {
		return err
	}
	var ours Book
	if err := Update(repo, "Take the shared lessons", func(b *Book) { b.Merge(theirs); ours = *b }); err != nil {
		return err
	}
	before := theirs.encode()
	theirs.Merge(&Book{
		Lessons:   slices.DeleteFunc(ours.Lessons, func(l *Lesson) bool { return !l.Shared }),
		Forgotten: slices.DeleteFunc(ours.Forgotten, func(id string) bool { return theirs.Find(id) == nil }),
	})
	if bytes.Equal(before, theirs.encode()) {
		return nil
	}
	commit, err := repo.CommitFiles([]string{previous}, map[string][]byte{fileName: theirs.encode()}, "Share lessons")
	if err != nil {
		return err
	}
	return remote.Push(ctx, gitops.LessonsRef, previous, commit)
}
