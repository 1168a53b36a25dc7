package issue

import (
	"context"

	"github.com/pullwright/pullwright/internal/lessons"
	"github.com/pullwright/pullwright/internal/record"
)

const (
	lessonsKey = "lessons"
	// pullsAsked bounds how many pull requests one job looks at for lessons that may be shared by now.
	pullsAsked = 10
)

// exchangeLessons takes the forge's lessons, and gives it those whose change has been merged. A fresh runner has
// only this session's record to learn from; a clone that lasts also has its own earlier runs.
// Lessons only help, so a fault here stops nothing.
func (s *session) exchangeLessons(ctx context.Context) {
	merged := s.mergedPulls(ctx)
	err := lessons.Update(s.Repo, "Mark merged lessons", func(b *lessons.Book) {
		if s.merged() {
			b.Learn(s.record, true)
		}
		for _, lesson := range b.Lessons {
			lesson.Shared = lesson.Shared || merged[lesson.RunID]
		}
	})
	if err == nil {
		err = lessons.Exchange(ctx, s.Repo, s.Remote)
	}
	if err != nil {
		s.notice("Lessons were not exchanged with the forge: %v", err)
	}
}

// merged reports whether the run's own change was merged, and the run kept lessons.
func (s *session) merged() bool {
	r := s.record
	return r != nil && s.pull != nil && s.pull.Merged && r.Settings.Lessons && r.Forge.Pushed == r.Head
}

// mergedPulls returns the runs, among those with lessons that are not shared yet, whose pull request was merged
// with their commits in it. A later run can take a pull request over.
func (s *session) mergedPulls(ctx context.Context) map[string]bool {
	merged, asked := map[string]bool{}, 0
	book, err := lessons.Load(s.Repo)
	if err != nil {
		return nil // Update reports it
	}
	for _, lesson := range book.Lessons {
		if _, seen := merged[lesson.RunID]; seen || lesson.Shared || asked == pullsAsked {
			continue
		}
		merged[lesson.RunID] = false
		r, err := record.Load(s.Repo, lesson.RunID)
		if err != nil || r.Forge == nil || r.Forge.PullRequest == 0 || r.Forge.Repository != s.Repository.FullName {
			continue
		}
		asked++
		if pull, err := s.Forge.Pull(ctx, r.Forge.PullRequest); err == nil && pull.Merged {
			merged[lesson.RunID] = s.descends(pull.HeadCommit, r.Head)
		}
	}
	return merged
}
