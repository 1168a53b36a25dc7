package implement

import (
	"context"

	"github.com/pullwright/pullwright/internal/lessons"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/ask"
)

// quoteLesson returns a prompt's section on how an earlier run mended this error, or "". It takes only room that q
// has left over, so what the model sees of the files does not depend on the lessons. A task is shown each one once.
func (d *draft) quoteLesson(ctx context.Context, q ask.Question) string {
	if d.failed == nil || !d.run.Settings.Lessons {
		return ""
	}
	book, err := lessons.Load(d.run.Repo)
	if err != nil {
		return "" // the run's end reports it
	}
	var shown []string
	for _, attempt := range d.result.Attempts {
		shown = append(shown, attempt.Lesson)
	}
	lesson := book.For(d.failed.Error, shown)
	if lesson == nil {
		return ""
	}
	section := ask.Section("An earlier run mended this error like this. It is only an example", text.Fence("diff", text.Clean(lesson.Diff)))
	q.Prompt += section
	if room, _, err := d.asker.Room(ctx, q); err != nil || room < 0 {
		return ""
	}
	d.lesson = lesson.ID
	return section
}
