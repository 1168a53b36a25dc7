package inbox

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/pullwright/pullwright/bot/internal/forge"
	"github.com/pullwright/pullwright/bot/internal/issue/words"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/text"
)

// Task is work that a command asks for. Thread is the review thread that waits to hear of it, if any.
type Task struct {
	record.Task
	Thread int64
	// Postscript is for the reply.
	Postscript string
}

// Tasks makes one task for each thread, with the suggestions first, or else one of the note. A review's summary is often
// just "see below", so beside comments it joins the first task that the model gets.
func (c Command) Tasks() (tasks []Task) {
	var suggested []Task
	for _, comment := range c.Inline {
		about := comment.Path
		if comment.Line != 0 && !comment.OldSide {
			about += fmt.Sprint(":", comment.Line)
		}
		task := Task{Thread: comment.Thread, Task: record.Task{
			Title: "Address the review of " + comment.Path, Files: []string{comment.Path}, Comment: true, Suggestion: comment.suggestion(),
			Description: "A reviewer commented on " + about + ".",
		}}
		if c.Note != "" && len(tasks) == 0 && task.Suggestion == nil {
			task.Description += " The review's summary: " + c.Note
		}
		task.Description += "\n\n" + place(comment.ReviewComment) + ": " + comment.Body
		if task.Suggestion == nil {
			tasks = append(tasks, task)
		} else {
			task.Title = "Apply the suggestion for " + comment.Path
			suggested = append(suggested, task)
		}
	}
	switch {
	case c.Note == "" || len(tasks) > 0:
	case len(suggested) > 0:
		suggested[0].Postscript = "Only the suggestions of this review were taken up. If its summary asks for more, say so with `/pullwright fix NOTE`."
	default:
		title, _, _ := strings.Cut(c.Note, "\n")
		tasks = []Task{{Task: record.Task{Title: title, Description: "A reviewer writes: " + c.Note, Comment: true}}}
	}
	return append(suggested, tasks...)
}

// suggestion is nil unless the thread ends with one, for lines that the branch had.
func (c Inline) suggestion() *record.Suggestion {
	lines, ok := words.Suggestion(c.Last)
	if !ok || c.Line == 0 || c.OldSide || c.Commit == "" {
		return nil
	}
	return &record.Suggestion{Commit: c.Commit, Path: c.Path, First: cmp.Or(c.StartLine, c.Line), Last: c.Line, Text: lines}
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
