package commands

import (
	"fmt"
	"strings"

	"github.com/pullwright/pullwright/internal/lessons"
)

// Lessons lists the repository's lessons, the most trusted first.
func Lessons(opts Options) ([]*lessons.Lesson, error) {
	repo, err := openRepo(opts.Repo)
	if err != nil {
		return nil, err
	}
	defer repo.Close()
	book, err := lessons.Load(repo)
	if err != nil {
		return nil, err
	}
	return book.Lessons, nil
}

// Forget drops the lessons whose ids start with the given ones, or all of them if none is given, and returns their ids.
// If one is unknown or ambiguous, it drops nothing.
func Forget(opts Options, starts []string) (ids []string, err error) {
	repo, err := openRepo(opts.Repo)
	if err != nil {
		return nil, err
	}
	defer repo.Close()
	book, err := lessons.Load(repo)
	if err != nil {
		return nil, err
	}
	matching := func(start string) (found []string) {
		for _, lesson := range book.Lessons {
			if strings.HasPrefix(lesson.ID, start) {
				found = append(found, lesson.ID)
			}
		}
		return found
	}
	if len(starts) == 0 {
		ids = matching("")
	}
	for _, start := range starts {
		found := matching(start)
		if len(found) == 0 || start == "" {
			return nil, fmt.Errorf("there is no lesson %q: `pullwright lessons list` lists them", start)
		} else if len(found) > 1 {
			return nil, fmt.Errorf("%q could be any of the lessons %s: give more of the id", start, strings.Join(found, ", "))
		}
		ids = append(ids, found[0])
	}
	return ids, lessons.Update(repo, "Forget lessons", func(b *lessons.Book) { b.Forget(ids...) })
}
