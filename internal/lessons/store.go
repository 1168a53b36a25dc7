package lessons

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
)

const (
	schemaVersion = 1
	// swapTries bounds the tries against other processes that change the book.
	swapTries = 5
)

// Clone keeps a book under a ref. A save that is not on top of the latest commit fails with fs.ErrExist.
type Clone interface {
	Lessons() (commit string, data []byte, err error)
	SaveLessons(previous string, data []byte, message string) error
}

// Remote is a Clone that several runners share.
type Remote interface {
	Lessons(ctx context.Context) (commit string, data []byte, err error)
	SaveLessons(ctx context.Context, previous string, data []byte, message string) error
}

// Load reads a clone's book, which is empty at first.
func Load(clone Clone) (*Book, error) {
	_, book, err := decode(clone.Lessons())
	return book, err
}

func decode(commit string, data []byte, err error) (string, *Book, error) {
	book := &Book{SchemaVersion: schemaVersion}
	if err != nil || commit == "" {
		return commit, book, err
	}
	err = json.Unmarshal(data, book)
	if book.SchemaVersion != schemaVersion {
		return "", nil, fmt.Errorf("the lessons' schema_version is %d and this Pullwright reads %d: update Pullwright", book.SchemaVersion, schemaVersion)
	}
	if err != nil {
		return "", nil, fmt.Errorf("cannot read the lessons (%w): to start afresh, delete the ref refs/pullwright/lessons", err)
	}
	book.Lessons = slices.DeleteFunc(book.Lessons, func(l *Lesson) bool { return l == nil || l.ID == "" })
	book.tidy()
	return commit, book, nil
}

func (b *Book) encode() []byte {
	data, _ := json.MarshalIndent(b, "", " ") // it was read from JSON, or made from a record that was
	return append(data, '\n')
}

func swap(try func() error) error {
	for n := 1; ; n++ {
		if err := try(); !errors.Is(err, fs.ErrExist) || n == swapTries {
			return err
		}
	}
}

// Update changes a clone's book. change may be called again if another process was faster.
func Update(clone Clone, message string, change func(*Book)) error {
	return swap(func() error {
		commit, book, err := decode(clone.Lessons())
		if err != nil {
			return err
		}
		before := book.encode()
		if change(book); bytes.Equal(before, book.encode()) {
			return nil
		}
		return clone.SaveLessons(commit, book.encode(), message)
	})
}

// Exchange takes the remote's lessons, and gives it those that are Shared.
func Exchange(ctx context.Context, clone Clone, remote Remote) error {
	return swap(func() error {
		commit, theirs, err := decode(remote.Lessons(ctx))
		if err != nil {
			return err
		}
		var ours Book
		if err := Update(clone, "Take the shared lessons", func(b *Book) { b.Merge(theirs); ours = *b }); err != nil {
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
		return remote.SaveLessons(ctx, commit, theirs.encode(), "Share lessons")
	})
}
