package issue

import (
	"context"
	"fmt"
	"slices"

	"github.com/pullwright/pullwright/bot/internal/issue/inbox"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/pipeline"
)

// revision is an action's tasks, on the branch as the forge has it.
func (s *session) revision(ctx context.Context, a *action) pipeline.Revision {
	revision := pipeline.Revision{Reason: a.text, KeepGood: true}
	for _, task := range a.tasks {
		if task.Suggestion != nil && s.Remote.FetchCommit(ctx, task.Suggestion.Commit) != nil {
			task.Suggestion = nil // the model gets it with the comment
		}
		revision.Tasks = append(revision.Tasks, task.Task)
	}
	if s.moved() || s.record.Head == "" { // with no commit of its own, a run has its predecessor's pull request
		revision.Tip = s.tip
	}
	return revision
}

func (s *session) revise(ctx context.Context, a *action) error {
	if a.kind == doRedo && s.revisionsSpent() {
		return fmt.Errorf("someone pushed to %s meanwhile, and this run has had its %d revisions: start a new one", s.record.Forge.Branch, maxRevisions)
	}
	revision := s.revision(ctx, a)
	job, err := s.continuing(ctx, revision.NeedsModel(s.Repo, s.record), func(r *record.Record) {
		if a.owe(r); revision.Tip != "" {
			r.Forge.Pushed = revision.Tip
		}
	})
	if err != nil {
		return err
	}
	id := s.record.RunID
	return s.drive(ctx, job, s.record.Forge, func(ctx context.Context, job pipeline.Job) (*record.Record, error) {
		return pipeline.Revise(ctx, job, id, revision)
	})
}

// owe notes the replies for the round that has just begun: one for each comment, or else one for the command.
func (a *action) owe(r *record.Record) {
	f, c, begun := r.Forge, a.command, r.Round().Tasks
	if a.kind == doRedo {
		for n, reply := range f.Replies {
			if i := slices.IndexFunc(a.tasks, func(t inbox.Task) bool { return t.ID == reply.TaskID }); i >= 0 {
				f.Replies[n].TaskID = begun[i].ID
			}
		}
		return
	}
	if take(r, c.Key); a.kind == doCorrect {
		f.CICorrections++
	}
	before := len(f.Replies)
	for i, task := range a.tasks {
		reply := record.Reply{Key: c.Key, On: c.On, Thread: task.Thread, TaskID: begun[i].ID, By: c.By.Login, Text: task.Postscript}
		if task.Thread != 0 {
			reply.Key = fmt.Sprintf("%s-%d", c.Key, task.Thread)
		}
		if task.Thread != 0 || task.Comment && len(a.tasks) == 1 {
			f.Replies = append(f.Replies, reply)
		}
	}
	if len(f.Replies) == before {
		f.Replies = append(f.Replies, replyTo(c, ""))
	}
}
