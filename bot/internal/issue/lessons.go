package issue

import (
	"context"

	"github.com/pullwright/pullwright/internal/lessons"
	"github.com/pullwright/pullwright/pipeline"
)

const (
	lessonsKey = "lessons"
	// pullsAsked bounds how many pull requests one job looks at for lessons that may be shared by now.
	pullsAsked = 10
)

// exchangeLessons takes the forge's lessons, and gives it those whose change has been merged. A fresh runner has
// only this matter's record to learn from; a clone that lasts also has its own earlier runs.
// Lessons only help, so a fault here stops nothing.
func (m *session) exchangeLessons(ctx context.Context) {
	merged := m.mergedPulls(ctx)
	err := lessons.Update(m.Repo, "Mark merged lessons", func(b *lessons.Book) {
		if m.merged() {
			b.Learn(m.record, true)
		}
		for _, lesson := range b.Lessons {
			lesson.Shared = lesson.Shared || merged[lesson.RunID]
		}
	})
	if err == nil {
		err = lessons.Exchange(ctx, m.Repo, m.Remote)
	}
	if err != nil {
		m.notice("Lessons were not exchanged with the forge: %v", err)
	}
}

// merged reports whether the run's own change was merged, and the run kept lessons.
func (m *session) merged() bool {
	r := m.record
	return r != nil && m.pull != nil && m.pull.Merged && r.Settings.Lessons && r.Forge.Pushed == r.Head
}

// mergedPulls returns the runs, among those with lessons that are not shared yet, whose pull request was merged
// with their commits in it. A later run can take a pull request over.
func (m *session) mergedPulls(ctx context.Context) map[string]bool {
	merged, asked := map[string]bool{}, 0
	book, err := lessons.Load(m.Repo)
	if err != nil {
		return nil // Update reports it
	}
	for _, lesson := range book.Lessons {
		if _, seen := merged[lesson.RunID]; seen || lesson.Shared || asked == pullsAsked {
			continue
		}
		merged[lesson.RunID] = false
		r, err := pipeline.Load(m.Repo, lesson.RunID)
		if err != nil || r.Forge == nil || r.Forge.PullRequest == 0 || r.Forge.Repository != m.Repository.FullName {
			continue
		}
		asked++
		if pull, err := m.Forge.Pull(ctx, r.Forge.PullRequest); err == nil && pull.Merged {
			merged[lesson.RunID] = m.descends(pull.HeadCommit, r.Head)
		}
	}
	return merged
}
