package issue

import (
	"github.com/pullwright/pullwright/bot/internal/issue/inbox"
	"github.com/pullwright/pullwright/bot/internal/issue/post"
	"github.com/pullwright/pullwright/bot/internal/issue/words"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline"
)

func answers(c inbox.Command) bool { return c.Verb == inbox.Remark || c.Verb == words.Retry }

// answering decides what a command means as the run now stands. It is nil for one that has to wait, or needs nothing.
func (st *state) answering(c inbox.Command) *action {
	switch {
	case st.record == nil && (c.Mention || st.label != nil && !st.label.refused):
		return nil
	case st.record == nil && st.other != nil && st.other.Fork:
		return st.replying(c, "This pull request comes from a fork, which Pullwright cannot push to. It changes only the pull requests that it opened.")
	case st.record == nil && st.other != nil:
		return st.replying(c, "Pullwright changes only the pull requests that it opened, and only an issue's latest.")
	case st.record == nil:
		return st.replying(c, "There is no run for this issue. To start one, add the label \""+pipeline.Plain(st.labelName)+"\".")
	case st.closed() && (c.Verb == inbox.Remark || c.Mention && c.At.After(st.pull.Closed)):
		return nil
	case st.closed() && st.pull.Merged && c.Verb == words.Fix:
		return st.replying(c, post.NotIncluded(*st.pull))
	case st.closed():
		return st.replying(c, "This run ended when its pull request was closed. To start afresh, remove the label and add it again.")
	case c.Mention && st.pull == nil:
		return st.replying(c, "There is no pull request to talk about yet. To add to the request, comment `/pullwright retry NOTE`.")
	}
	switch c.Verb {
	case words.Approve:
		if !st.awaitingApproval() {
			return st.replying(c, "No plan is waiting for approval.")
		}
		return answer(doResume, c, "")
	case inbox.Remark:
		return st.amending(c)
	case words.Retry:
		return st.retrying(c)
	case words.Fix:
		return st.fixing(c)
	case words.Update:
		return st.updating(c)
	case words.Rebuild:
		if st.shared() {
			return st.replying(c, "This pull request has commits that are not Pullwright's, and a new run would replace them. "+post.MergeByHand)
		}
		return st.restarting(c)
	}
	return st.replying(c, "The commands are `/pullwright` with `approve`, `retry [NOTE]`, `fix NOTE`, `update`, `rebuild [NOTE]` or `stop`.")
}

// answer is an action that settles a command.
func answer(k kind, c inbox.Command, text string) *action {
	return &action{kind: k, key: c.Key, command: c, takes: []string{c.Key}, text: text}
}

// replying is nil while another job has the run. The reply is left to that one, which a save here would stop.
func (st *state) replying(c inbox.Command, body string) *action {
	if st.record != nil && st.record.Outcome == record.Running {
		return nil
	}
	return answer(doReply, c, body)
}

func (st *state) retrying(c inbox.Command) *action {
	r := st.record
	switch {
	case c.Note == "" && r.Forge.Stopped && (r.Finished() || r.Outcome == record.NeedsInput):
		return answer(doUnstop, c, "")
	case st.asking() || c.Note != "" && !r.Finished() && len(r.Results) == 0:
		return st.amending(c)
	case st.awaitingApproval():
		return st.replying(c, "The plan is waiting. Comment `/pullwright approve` to build it, or `/pullwright retry NOTE` to amend it.")
	case c.Note == "" && !r.Finished():
		return answer(doResume, c, "")
	case st.pull == nil:
		return st.restarting(c)
	case c.Note != "":
		return st.fixing(c)
	case r.Outcome == record.Passed:
		return st.replying(c, "This run has passed. To have something changed, comment `/pullwright fix NOTE`.")
	}
	return st.revising(c, "A maintainer asked for another try.", unfinished(r))
}

// unfinished is another try at what failed.
func unfinished(r *record.Record) (tasks []inbox.Task) {
	for _, task := range r.CurrentTasks() {
		if result := r.Result(task.ID); result != nil && result.Status == record.StatusFailed {
			tasks = append(tasks, inbox.Task{Task: task})
		}
	}
	if len(tasks) == 0 {
		tasks = []inbox.Task{{Task: record.Task{Title: "Make the checks pass", Description: "The change fails its checks.\n\n" + text.Fence("", r.Reason)}}}
	}
	return tasks
}

func (st *state) fixing(c inbox.Command) *action {
	tasks := c.Tasks()
	switch r := st.record; {
	case len(tasks) == 0:
		return st.replying(c, "Say what to change: `/pullwright fix NOTE`, or a review with comments.")
	case st.pull == nil || r.Outcome == record.NeedsInput && c.On == st.issue:
		return st.retrying(c)
	case r.Outcome == record.NeedsInput:
		return nil
	case st.stoppedRevision():
		return &action{kind: doDrop, key: "drop for " + c.Key}
	case !r.Finished():
		return &action{kind: doResume, key: "before " + c.Key}
	}
	// No task can merge, so a note about a conflict gets an update. If it says more than that, a task follows.
	switch asks, only := words.AsksToMerge(c.Note, st.conflicts); {
	case asks && only && len(c.Inline) == 0:
		return st.updating(c)
	case asks && st.conflicts && !st.tried["merge for "+c.Key]:
		c.Key = "merge for " + c.Key
		return &action{kind: doUpdate, key: c.Key, command: c}
	}
	return st.revising(c, c.By.Login+" asked for this.", tasks)
}

// stoppedRevision reports whether a person has stopped a revision, of which nothing is pushed.
func (st *state) stoppedRevision() bool {
	r := st.record
	updated := r.LastUpdate() != nil && r.LastUpdate().Results == len(r.Results)
	return r.Forge.Stopped && r.Round() != nil && !r.Round().NoEffect && (!r.Finished() || r.Head != r.Forge.Pushed && !updated)
}

func (st *state) revising(c inbox.Command, reason string, tasks []inbox.Task) *action {
	if st.revisionsSpent() {
		return st.replying(c, "This run has had as many revisions as one may. To go on, comment `/pullwright rebuild`, or push the change yourself.")
	}
	a := answer(doRevise, c, reason)
	a.tasks = tasks
	return a
}

func (st *state) updating(c inbox.Command) *action {
	switch {
	case st.pull != nil && st.stoppedRevision():
		return &action{kind: doDrop, key: "drop for " + c.Key}
	case st.pull == nil || !st.record.Finished():
		return st.replying(c, "Only a run that has ended with a pull request can be updated. To finish this one, comment `/pullwright retry`.")
	}
	return answer(doUpdate, c, "")
}

// amending plans again with a note. To a run's questions, the answer is all that has been remarked since it began.
func (st *state) amending(c inbox.Command) *action {
	switch {
	case len(st.record.Planning) >= maxPasses:
		return st.replying(c, "This request has been planned as often as one run allows. Put the answers in the issue, then remove the label and add it again.")
	case st.asking() && st.issue != 0:
		return answer(doAnswer, c, "")
	}
	return answer(doResume, c, c.Note)
}

func (st *state) restarting(c inbox.Command) *action {
	if st.record.Forge.Runs >= maxRuns {
		return st.replying(c, st.spent())
	}
	return answer(doRestart, c, c.Note)
}
