package implement

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/event"
	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/ask"
	"github.com/pullwright/pullwright/pipeline/internal/check"
	"github.com/pullwright/pullwright/pipeline/internal/edit"
	"github.com/pullwright/pullwright/pipeline/internal/run"
)

// This file is about tasks that are a reviewer's comment: answers, suggestions, and what is left of one that is not met.

// causeAnswered marks the refusal of a reply that only answers. It is no failure, and is never recorded.
const causeAnswered = "answered"

const answerBytes = 4000

var answerStart = lazy.MustCompile("^[*`#\\s]*ANSWER[*`]*:[*`]*[ \\t]*")

// cutAnswer divides a reply at its ANSWER line. All that follows is the answer, so code that it quotes is no edit.
func cutAnswer(reply string) (before, answer string) {
	plain, at, fenced := edit.StripReasoning(reply), 0, false
	for line := range strings.Lines(plain) {
		if fenceLine.MatchString(line) {
			fenced = !fenced
		} else if start := answerStart.FindString(line); start != "" && !fenced {
			return plain[:at], strings.TrimSpace(plain[at+len(start):])
		}
		at += len(line)
	}
	return reply, ""
}

// keepAnswer is an answer as the record keeps it.
func (j *job) keepAnswer(answer string) string {
	return text.Shorten(j.run.Scrub(text.Clean(answer)), answerBytes)
}

// reasons is what the run knows of why its code is as it is.
func (j *job) reasons() string {
	rec := j.run.Record
	var items []string
	for _, task := range rec.Tasks() {
		if result := rec.Result(task.ID); result != nil && len(rec.OnBranch(result.Commits())) > 0 && task.ID != j.task.ID {
			items = append(items, text.Line(fmt.Sprintf("%s (%s): %s %s", task.Title, strings.Join(task.Files, ", "), task.Description, task.Approach), 400))
		}
	}
	for _, pass := range rec.Plans() {
		items = append(items, pass.Plan.Notes...)
	}
	return ask.List(items)
}

// Suggested returns tree with a suggestion applied, or nil if its lines are no longer as the reviewer saw them.
func Suggested(repo *gitops.Repo, tree *gitops.Snapshot, s *record.Suggestion) *gitops.Snapshot {
	if s == nil {
		return nil
	}
	seen, err := repo.Snapshot(s.Commit)
	if err != nil {
		return nil
	}
	old, oldErr := seen.Read(s.Path)
	now, nowErr := tree.Read(s.Path)
	start, end, unchanged := gitops.FollowLines(string(old), string(now), s.First, s.Last)
	if entry, _ := tree.Stat(s.Path); errors.Join(oldErr, nowErr) != nil || !unchanged || entry.Mode == repofs.Symlink || slices.Contains(now, 0) {
		return nil
	}
	lines, replaced := s.Text, string(now[start:end])
	if !strings.HasSuffix(replaced, "\n") {
		lines = strings.TrimSuffix(lines, "\n")
	}
	if strings.Contains(replaced, "\r\n") || !strings.Contains(replaced, "\n") && strings.HasSuffix(string(now[:start]), "\r\n") {
		lines = strings.ReplaceAll(lines, "\n", "\r\n")
	}
	if mark := "\uFEFF"; strings.HasPrefix(replaced, mark) {
		lines = mark + lines
	}
	changed, _ := tree.With([]repofs.Change{{Path: s.Path, Data: slices.Concat(now[:start], []byte(lines), now[end:])}}) // nil if it cannot be stored
	return changed
}

// suggest does a task without the model if it is a suggestion whose lines have not changed, and reports whether it is.
func (j *job) suggest(ctx context.Context) (taken bool, err error) {
	if j.task.Suggestion == nil {
		return false, nil
	}
	tree, last := Suggested(j.run.Repo, j.from, j.task.Suggestion), j.result.Last()
	switch {
	case last != nil && !slices.Contains(last.Forms, record.FormSuggestion):
		return false, nil
	case last != nil && last.Status == record.StatusPassed:
		j.result.Status = record.StatusPassed
		return true, nil
	case last != nil:
		return true, j.giveUp("the suggestion fails a check")
	case tree == nil && j.asker.Connected():
		return false, nil
	case tree == nil:
		return true, j.giveUp("its lines have changed since")
	case tree.Hash() == j.from.Hash():
		j.result.Status = record.StatusUnchanged
		return true, nil
	}
	if err := j.run.CheckPath(j.run.Base, j.task.Suggestion.Path); err != nil {
		return true, j.giveUp(err.Error())
	}
	start := time.Now()
	attempt, tree, err := j.judgeSuggested(ctx, tree)
	if err != nil {
		return true, err
	}
	if attempt.Status == record.StatusFailed { // one change, such as a new name, may be spread over several suggestions
		if all := j.withLaterSuggestions(tree); all.Hash() != tree.Hash() {
			together, _, err := j.judgeSuggested(ctx, all)
			if err != nil {
				return true, err
			} else if together.Status == record.StatusPassed {
				attempt.Status, attempt.Error, check.Failure(attempt.Checks).Status = record.StatusPassed, "", record.StatusDeferred
			}
		}
	}
	if attempt.Seconds = run.Since(start); attempt.Status == record.StatusRefused {
		tree = nil
	}
	return true, j.record(j.result, attempt, tree)
}

func (j *job) judgeSuggested(ctx context.Context, tree *gitops.Snapshot) (*record.Attempt, *gitops.Snapshot, error) {
	d := &draft{job: j, tree: tree}
	if err := d.fix(ctx); err != nil {
		return nil, nil, err
	}
	attempt := &record.Attempt{Step: record.StepTask, Forms: []string{record.FormSuggestion}, Fixes: d.fixes}
	return attempt, d.tree, j.judge(ctx, attempt, d.tree)
}

func (j *job) withLaterSuggestions(tree *gitops.Snapshot) *gitops.Snapshot {
	for _, task := range j.tasks {
		if j.run.Record.Result(task.ID) != nil {
			continue
		}
		if next := Suggested(j.run.Repo, tree, task.Suggestion); next != nil && j.run.CheckPath(j.run.Base, task.Suggestion.Path) == nil {
			tree = next
		}
	}
	return tree
}

// withdraw takes the commits of a comment that failed off the branch, if the round asks for that. They stay on a branch
// that failed before, as long as they add no failure.
func (b *Builder) withdraw(task record.Task, result *record.Result) {
	rec := b.run.Record
	round := rec.Round()
	if !task.Comment || result.Status != record.StatusFailed || !round.KeepGood || round.Before.Head == "" {
		return
	}
	made := lastCommitted(result.Attempts)
	if before := round.Before.Final; made != nil && made.Tests != nil && before != nil && !before.Holds() &&
		within(failing(made.Tests), failing(before)) {
		result.Status, result.Reason = record.StatusPassed, "the checks fail as they did before"
		return
	}
	if last := result.Last(); last != nil && (last.Error != "" || slices.Contains(last.Forms, record.FormSuggestion)) {
		result.Reason += ": " + text.Line(last.Error+last.Refusal, 400)
	}
	if result.Status = record.StatusUnmet; made != nil {
		rec.Head = result.From
	}
}

func failing(t *record.TestRun) []string {
	return slices.Concat(t.NewlyFailing, t.StillFailing, t.Missing, t.Broken)
}

// end saves a task that has ended, and brings the branch to where it leaves it.
func (b *Builder) end(task record.Task, result *record.Result) error {
	rec := b.run.Record
	before := rec.Head
	b.withdraw(task, result)
	if b.run.Emit(event.TaskEnded{Result: result}); rec.Head == before {
		return b.run.Save("End " + task.ID)
	}
	head, err := b.head()
	if err == nil {
		rec.Files, _, err = b.describe(b.run.Base, head)
	}
	if err == nil {
		err = b.run.Save("End " + task.ID)
	}
	if err != nil {
		return err
	}
	return b.moveBranch()
}

// Unchanged reports whether the round has reviewers' comments, and all of them have ended with no change.
func (b *Builder) Unchanged() bool {
	comments := 0
	for _, task := range b.tasks {
		if task.Kind != record.KindRevision || !task.Comment {
			continue
		}
		result := b.run.Record.Result(task.ID)
		if result == nil || !slices.Contains([]record.Status{record.StatusAnswered, record.StatusUnmet, record.StatusUnchanged}, result.Status) {
			return false
		}
		comments++
	}
	return comments > 0 && b.run.Record.Head == b.run.Record.Round().Before.Head
}
