package inbox

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/bot/internal/forge"
	"github.com/pullwright/pullwright/internal/audit"
	"github.com/pullwright/pullwright/internal/text"
)

// taskBytes is where a file's comments go on in another task, so that none is cut from a description.
const taskBytes = 3000

// Task is work that a command asks for, with the review threads that wait to hear of it.
type Task struct {
	audit.Task
	Threads []int64
}

// Tasks makes one task for each file that has comments, or else one of the note. A review's summary is often
// just "see below", so beside comments it joins the first task instead of becoming one that cannot change anything.
func (c Command) Tasks() (tasks []Task) {
	for _, comment := range c.Inline {
		said := "\n\n" + place(comment) + ": " + comment.Body
		i := slices.IndexFunc(tasks, func(t Task) bool { return t.Files[0] == comment.Path && len(t.Description)+len(said) < taskBytes })
		if i < 0 {
			i, tasks = len(tasks), append(tasks, Task{Task: audit.Task{
				Title: "Address the review of " + comment.Path, Files: []string{comment.Path},
				Description: "A reviewer asks for these changes to " + comment.Path + ".",
			}})
			if i == 0 && c.Note != "" {
				tasks[0].Description += " The review's summary: " + c.Note
			}
		}
		tasks[i].Description += said
		if !slices.Contains(tasks[i].Threads, comment.Thread) {
			tasks[i].Threads = append(tasks[i].Threads, comment.Thread)
		}
	}
	if len(tasks) == 0 && c.Note != "" {
		title, _, _ := strings.Cut(c.Note, "\n")
		tasks = []Task{{Task: audit.Task{Title: title, Description: "A reviewer asks for this change: " + c.Note}}}
	}
	return tasks
}

// place names a comment's lines. It quotes the last of them, as the numbers may have moved since.
func place(c forge.ReviewComment) string {
	where := fmt.Sprintf("Line %d", c.Line)
	switch {
	case c.Line == 0:
		return "The whole file"
	case c.StartLine != 0 && c.StartLine != c.Line:
		where = fmt.Sprintf("Lines %d to %d", c.StartLine, c.Line)
	}
	if c.OldSide {
		where += " of the file before this change"
	} else if c.Outdated {
		where += " of an earlier version"
	}
	hunk := strings.Split(strings.TrimRight(c.DiffHunk, "\n"), "\n")
	if last := hunk[len(hunk)-1]; len(last) > 1 && strings.ContainsRune("+- ", rune(last[0])) {
		where += fmt.Sprintf(", at %q", text.Line(last[1:], 160))
	}
	return where
}
