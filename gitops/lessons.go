package gitops

import (
	"context"
	"errors"
	"io/fs"
)

const (
	lessonsRef  = "refs/pullwright/lessons"
	lessonsFile = "lessons.json"
)

var errLessonsMoved = errorLike(fs.ErrExist, "another process changed the lessons; try again")

// Lessons returns the commit of refs/pullwright/lessons and its file, or "" and nil.
func (r *Repo) Lessons() (commit string, data []byte, err error) {
	if commit, err = r.readRef(lessonsRef); err != nil {
		return "", nil, err
	}
	return r.lessonsAt(commit)
}

func (r *Repo) lessonsAt(commit string) (string, []byte, error) {
	files, err := r.Snapshot(commit)
	if commit == "" || err != nil {
		return "", nil, err
	}
	data, err := files.Read(lessonsFile)
	return commit, data, err
}

// SaveLessons adds a commit to that ref. If the ref is not at previous, the error matches fs.ErrExist.
func (r *Repo) SaveLessons(previous string, data []byte, message string) error {
	_, err := r.saveFiles(lessonsRef, []string{previous}, map[string][]byte{lessonsFile: data}, message, errLessonsMoved)
	return err
}

// Lessons is Repo.Lessons for the remote's ref. The local one does not move.
func (m *Remote) Lessons(ctx context.Context) (commit string, data []byte, err error) {
	commits, err := m.Fetch(ctx, lessonsRef)
	if err != nil {
		return "", nil, err
	}
	return m.repo.lessonsAt(commits[lessonsRef])
}

// SaveLessons is Repo.SaveLessons for the remote's ref. None of the local ref's history is pushed.
func (m *Remote) SaveLessons(ctx context.Context, previous string, data []byte, message string) error {
	commit, err := m.repo.commitFiles([]string{previous}, map[string][]byte{lessonsFile: data}, message)
	if err != nil {
		return err
	}
	if err = m.Push(ctx, lessonsRef, previous, commit); errors.Is(err, ErrMoved) {
		return errLessonsMoved
	}
	return err
}
