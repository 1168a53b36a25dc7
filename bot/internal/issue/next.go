package issue

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/pullwright/pullwright/bot/internal/forge"
	"github.com/pullwright/pullwright/bot/internal/issue/inbox"
	"github.com/pullwright/pullwright/bot/internal/issue/post"
	"github.com/pullwright/pullwright/bot/internal/issue/words"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline"
)

// This file and commands.go are pure: a state goes in, and the next action comes out.

// These bound what one issue can cost, whoever or whatever keeps asking.
const (
	maxRuns          = 10
	maxPasses        = 10
	maxRevisions     = 20  // that changed the branch
	maxRounds        = 100 // with those that only answered
	maxCICorrections = 2
)

// kind is what an action does.
type kind string

const (
	doStart   kind = "start"   // a run for the label
	doIgnore  kind = "ignore"  // a label, with a line in the log
	doHold    kind = "hold"    // say why the label starts nothing
	doWait    kind = "wait"    // for what the issue depends on
	doRestart kind = "restart" // a new run, with all that the last was told
	doResume  kind = "resume"
	doRevive  kind = "revive" // resume a run whose job died
	doAnswer  kind = "answer" // plan again with the answers to the run's questions
	doRevise  kind = "revise"
	doCorrect kind = "correct" // revise for a CI failure
	doRedo    kind = "redo"    // revise again, on top of what people pushed meanwhile
	doUpdate  kind = "update"
	doRestack kind = "restack" // update onto the base of the pull request below, which has merged
	doCheck   kind = "check"   // test what people have pushed
	doDeliver kind = "deliver" // push, describe, and word the replies
	doSend    kind = "send"    // post the outbox
	doReply   kind = "reply"
	doStop    kind = "stop"
	doUnstop  kind = "unstop"
	doDrop    kind = "drop" // give up a revision that was stopped
	doEnd     kind = "end"  // a run whose pull request is closed
)

// action is one thing to do. A job begins no two with the same key.
type action struct {
	kind kind
	key  string
	// command is what it answers, and takes are the keys of the commands that it settles.
	command inbox.Command
	takes   []string
	// text is the reply, the note for the plan, or the reason for the revision.
	text  string
	tasks []inbox.Task
}

// next returns the most pressing action that the job has not begun, or nil.
func next(st *state) *action {
	if a := st.untried(st.sending(), st.labelled()); a != nil {
		return a
	}
	if st.record != nil {
		if a := cmp.Or(nextDelivery(st), st.untried(st.restacking(), st.checking(), st.reviving())); a != nil {
			return a
		}
	}
	for i, c := range st.commands {
		if c.Verb == inbox.Remark && slices.ContainsFunc(st.commands[i+1:], answers) {
			continue // the last answer takes the earlier ones along
		}
		if a := st.untried(st.answering(c)); a != nil {
			return a
		}
	}
	return st.untried(st.correcting())
}

// nextDelivery is next among the actions that stop a run, or publish what it has come to.
func nextDelivery(st *state) *action {
	if st.pull == nil { // the base may be gone, and a pull request needs one
		return st.untried(st.sending(), st.stopping(), st.restacking(), st.delivering())
	}
	return st.untried(st.sending(), st.ending(), st.stopping(), st.delivering())
}

func (st *state) untried(actions ...*action) *action {
	for _, a := range actions {
		if a != nil && !st.tried[a.key] {
			return a
		}
	}
	return nil
}

func (st *state) sending() *action {
	if st.record == nil || len(st.record.Forge.Outbox) == 0 || st.record.Outcome == record.Running {
		return nil
	}
	outbox := st.record.Forge.Outbox
	return &action{kind: doSend, key: "send " + outbox[len(outbox)-1].Key}
}

// labelKey is that of every action which settles the label for this job.
const labelKey = "label"

func (st *state) labelled() *action {
	l := st.label
	switch {
	case l == nil:
		return nil
	case l.refused:
		return &action{kind: doIgnore, key: labelKey, text: "The label starts nothing: " + l.Actor.Login + " is not a person with write permission."}
	case errors.Is(l.unread, inbox.ErrEdited):
		return st.holding("The issue was edited after it was labelled. Read it, then remove the label and add it again.")
	case errors.Is(l.unread, forge.ErrEditsUnknown):
		return st.holding("Something happened on the issue after it was labelled, and this forge does not tell whether that was an edit. " +
			"Read it, then remove the label and add it again.")
	case l.stopped():
		return st.holding("A maintainer stopped it. To start it, remove the label and add it again.")
	case st.record != nil && st.record.Forge.Runs >= maxRuns:
		return st.holding(st.spent())
	case st.shared():
		return st.holding("This issue has a run, " + errShared.Error() + ".")
	}
	if key, notice := l.obstacle(); key != "" {
		return &action{kind: doWait, key: key, text: notice}
	}
	return &action{kind: doStart, key: labelKey}
}

// stopped reports whether the last of the stops and retries since the label is a stop.
func (l *labelling) stopped() bool {
	return len(l.early) > 0 && l.early[len(l.early)-1].Verb == words.Stop
}

func (st *state) spent() string {
	return fmt.Sprintf("This has had %d runs, which is the limit. To allow more, run `git push origin --delete %s`.", maxRuns, anchorRef(st.record.Forge.Anchor))
}

func (st *state) holding(why string) *action {
	if st.record != nil && st.record.Outcome == record.Running { // a save would stop the job that has it
		return nil
	}
	l := st.label
	a := &action{kind: doHold, key: labelKey, text: why, command: inbox.Command{Key: fmt.Sprint("label-", cmp.Or(l.ID, l.At.Unix())), On: st.issue}}
	if !l.stopped() { // a stop is for the earlier run too
		a.takes = keysOf(l.early)
	}
	return a
}

// ending ends a run whose pull request is closed. A job that is still at work on it then loses its next save.
func (st *state) ending() *action {
	if !st.closed() || st.record.Outcome != record.Running && len(st.record.Forge.Replies) == 0 {
		return nil
	}
	return &action{kind: doEnd, key: "end"}
}

// stopping takes the latest stop, which also withdraws what was asked before it.
func (st *state) stopping() *action {
	for i, c := range slices.Backward(st.commands) {
		if c.Verb != words.Stop {
			continue
		}
		a := &action{kind: doStop, key: c.Key, command: c, takes: keysOf(st.commands[:i+1])}
		if st.closed() || st.record.Finished() && st.delivered() {
			a.kind, a.text = doReply, "Nothing is running. Whatever was asked before this comment and not begun is dropped."
		}
		return a
	}
	return nil
}

// delivering publishes what a run that has come to rest has to show: its pull request and replies, or its questions.
func (st *state) delivering() *action {
	r := st.record
	switch {
	case st.delivered() || r.Forge.Stopped || st.closed() || !r.Finished() && r.Outcome != record.NeedsInput:
		return nil
	case st.unpushed() && st.moved() && st.updateOvertaken:
		return &action{kind: doUpdate, key: "update " + st.tip}
	case st.unpushed() && st.moved(): // nothing is merged or rebased, as only what was built and checked together may be pushed
		return &action{kind: doRedo, key: "redo " + st.tip, tasks: st.toRedo(), text: "Someone pushed to the branch meanwhile, so the tasks were done again on top of that."}
	}
	// Nobody can have approved a plan that is only now shown, and a bare retry from before now asks for this delivery.
	overtaken := slices.DeleteFunc(slices.Clone(st.commands), func(c inbox.Command) bool {
		return (c.Verb != words.Approve || !st.awaitingApproval()) && (c.Verb != words.Retry || c.Note != "")
	})
	return &action{kind: doDeliver, key: fmt.Sprint("deliver ", r.RunID, r.DeliveryKey(), st.tip, r.BaseName, len(r.Rewrites)), takes: keysOf(overtaken)}
}

// toRedo lists the latest tasks, without the comments that needed no change or could not be met.
func (st *state) toRedo() (tasks []inbox.Task) {
	for _, task := range st.record.CurrentTasks() {
		if task.Kind == "" || slices.ContainsFunc(st.record.FollowUps(), func(t record.Task) bool { return t.ID == task.ID }) {
			tasks = append(tasks, inbox.Task{Task: task})
		}
	}
	return tasks
}

// restacking follows the pull request below, once that has merged or was closed.
func (st *state) restacking() *action {
	r := st.record
	if !st.parentEnded() || st.closed() || !st.changed() || r.Forge.Stopped {
		return nil
	}
	c := inbox.Command{Key: fmt.Sprintf("below-%s-%d-%t", r.RunID, st.parent.Number, st.parent.Merged), On: cmp.Or(r.Forge.PullRequest, st.issue)}
	switch {
	case st.parent.Merged:
		return &action{kind: doRestack, key: c.Key, command: c}
	case slices.Contains(r.Forge.Answered, c.Key):
		return nil
	}
	return st.replying(c, post.ParentClosed(*st.parent, st.ours()))
}

// checking gives the commits that people have pushed a verdict of their own. They take the place of a revision that
// was stopped, unless a retry asks for that.
func (st *state) checking() *action {
	switch {
	case st.pull == nil || st.closed() || !st.moved():
		return nil
	case st.stoppedRevision() && !slices.ContainsFunc(st.commands, func(c inbox.Command) bool { return c.Verb == words.Retry }):
		return &action{kind: doDrop, key: "drop for " + st.tip}
	case !st.changed() || !st.delivered() || st.record.Forge.Stopped:
		return nil
	}
	return &action{kind: doCheck, key: "check " + st.tip}
}

// reviving goes on with a run whose job died or failed, when the event that began the work comes again.
// If that job still lives, it loses its next save.
func (st *state) reviving() *action {
	r := st.record
	if !st.repeated || r.Finished() || r.Outcome == record.NeedsInput || r.Forge.Stopped || st.closed() {
		return nil
	}
	return &action{kind: doRevive, key: string(doRevive)}
}

func (st *state) correcting() *action {
	if st.ci == nil || !st.watchesCI() {
		return nil
	}
	c, name := inbox.Command{Key: st.ci.key, On: st.pull.Number}, "CI ("+pipeline.Plain(st.ci.name)+")"
	switch made := st.record.Forge.CICorrections; {
	case st.ci.onBaseToo:
		return st.replying(c, name+" fails on the base branch too, so Pullwright leaves it alone.")
	case made >= maxCICorrections || st.revisionsSpent():
		return st.replying(c, fmt.Sprintf("%s fails after %s, and gets no more. To go on, comment `/pullwright fix` with a hint.", name, text.Count(made, "correction")))
	case len(st.ci.tasks) == 0:
		return st.replying(c, name+" failed, and left no log to work from.")
	}
	return &action{kind: doCorrect, key: c.Key, command: c, text: "CI failed: " + st.ci.name, tasks: st.ci.tasks}
}

func (st *state) revisionsSpent() bool {
	rounds := st.record.Revisions
	return len(rounds) >= maxRounds || len(slices.DeleteFunc(slices.Clone(rounds), func(round *record.Revision) bool { return round.NoEffect })) >= maxRevisions
}

// mark is what an action that needs no work does to the record. For the others, it is only the commands that they take.
func (a *action) mark(st *state, r *record.Record) {
	take(r, a.takes...)
	switch f := r.Forge; a.kind {
	case doHold:
		if f.Label = st.label.ID; f.Label == 0 {
			f.Since = st.label.At
		}
		f.Outbox = append(f.Outbox, replyTo(a.command, post.NotStarted(a.text)))
	case doReply:
		f.Outbox = append(f.Outbox, replyTo(a.command, a.text))
	case doSend:
		f.Outbox = nil
	case doDeliver:
		f.Delivered = r.DeliveryKey()
	case doStop:
		if f.Stopped = true; r.Outcome == record.Running {
			r.Outcome, r.Reason = record.Interrupted, errStopped.Error()
		}
	case doUnstop:
		f.Stopped = false
	case doDrop:
		r.DropRound("a maintainer stopped it")
		f.Stopped = false
	case doEnd:
		if r.Outcome == record.Running {
			r.Outcome, r.Reason = record.Interrupted, errClosed.Error()
		}
		if !st.included {
			f.NotIncluded = unpushedTasks(r)
		}
		f.Outbox, f.Replies = append(f.Outbox, post.LastReplies(r, *st.pull, st.included)...), nil
	default:
	}
}

// unpushedTasks names the tasks of a run whose head never reached the pull request. If all that it owes is the news
// of an update, its tasks were there before.
func unpushedTasks(r *record.Record) (ids []string) {
	owed := r.Forge.Replies
	if len(owed) > 0 && !slices.ContainsFunc(owed, func(reply record.Reply) bool { return !reply.Update && !reply.Worded && reply.Was == "" }) {
		return nil
	}
	for _, task := range r.CurrentTasks() {
		if result := r.Result(task.ID); result == nil || result.Status != record.StatusAnswered {
			ids = append(ids, task.ID)
		}
	}
	return ids
}

func replyTo(c inbox.Command, text string) record.Reply {
	return record.Reply{Key: c.Key, On: c.On, Thread: c.Thread, Text: text}
}
