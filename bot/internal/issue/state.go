package issue

import (
	"slices"

	"github.com/pullwright/pullwright/bot/internal/forge"
	"github.com/pullwright/pullwright/bot/internal/issue/inbox"
	"github.com/pullwright/pullwright/internal/record"
)

// state is all that the next action depends on.
type state struct {
	// issue is 0 for a spec. record is its latest run, or nil.
	issue  int
	record *record.Record
	// pull is the run's pull request, and parent the one that it is stacked on. Without a run, other is the
	// pull request that the event names.
	pull, parent, other *forge.Pull
	// tip is the branch's commit on the forge.
	tip string

	labelName string
	// label is set if a writer has added the label since the last run began.
	label    *labelling
	commands []inbox.Command
	ci       *ciFailure

	// conflicts says that the branch does not merge with its base. It is known only if a command asks for a merge.
	conflicts bool
	// updateOvertaken says that people pushed while an update was being made.
	updateOvertaken bool
	// included says that a closed pull request had the run's head.
	included bool
	// repeated says that the event which began the run's work has come again.
	repeated bool
	// tried holds the keys of the actions that this job has begun, so that none can repeat.
	tried map[string]bool
}

// labelling is a label that no run has taken.
type labelling struct {
	forge.LabelEvent
	// issue has the text that was labelled, unless unread says why that is unknown. refused is set if the labeller may not write.
	issue   forge.Issue
	unread  error
	refused bool
	// early are the stops and retries since.
	early []inbox.Command
	dependencies
}

// ciFailure is a failed CI run on the run's own last commit. Without a log it has no tasks.
type ciFailure struct {
	key, name string
	onBaseToo bool
	tasks     []inbox.Task
}

func (st *state) closed() bool { return st.pull != nil && !st.pull.Open }

// moved reports whether the branch is no longer where the run left it.
func (st *state) moved() bool {
	return st.tip != "" && st.tip != st.record.Forge.Pushed && st.tip != st.record.Head
}

// ours reports whether the last run's branch holds only what Pullwright pushed, which the run's ref keeps.
func (st *state) ours() bool {
	r := st.record
	return st.tip == "" || len(r.Adopted) == 0 && (st.tip == r.Forge.Pushed || slices.Contains(r.Commits(), st.tip))
}

// shared reports whether people have pushed to the open pull request.
func (st *state) shared() bool { return st.pull != nil && st.pull.Open && !st.ours() }

// asking and awaitingApproval are the two ways for a run to need input.
func (st *state) asking() bool {
	return st.record.Outcome == record.NeedsInput && st.record.Stage1().Asks()
}

func (st *state) awaitingApproval() bool {
	return st.record.Outcome == record.NeedsInput && !st.asking()
}

// changed reports whether the run has anything for a pull request.
func (st *state) changed() bool {
	return st.record.Finished() && st.record.Head != "" && (len(st.record.Files) > 0 || st.pull != nil)
}

func (st *state) unpushed() bool {
	return st.changed() && (st.record.Head != st.record.Forge.Pushed || st.tip == "")
}

func (st *state) delivered() bool { return st.record.Forge.Delivered == st.record.DeliveryKey() }

// parentEnded reports whether the run is still based on the branch of a pull request that is closed.
func (st *state) parentEnded() bool {
	return st.parent != nil && !st.parent.Open && st.record.BaseName == st.parent.Head
}

// watchesCI reports whether a CI failure would be the run's to correct. A run that failed by itself says so already.
func (st *state) watchesCI() bool {
	r := st.record
	return r != nil && st.pull != nil && st.pull.Open && !r.Forge.Stopped && st.tip == r.Head && slices.Contains(r.Commits(), st.tip) &&
		r.Finished() && (r.Outcome != record.Failed || r.Forge.CICorrections > 0)
}

// filter selects the commands that the run has not taken.
func (st *state) filter() inbox.Filter {
	if st.record == nil {
		return inbox.Filter{}
	}
	f := st.record.Forge
	return inbox.Filter{Since: f.Since, Answered: slices.Clone(f.Answered), Remarks: st.asking() && !f.Stopped}
}

// home is the number that the run's own comments go on, or 0.
func (st *state) home() int {
	if st.issue == 0 && st.record != nil {
		return st.record.Forge.PullRequest
	}
	return st.issue
}

// take notes commands as answered.
func take(r *record.Record, keys ...string) {
	for _, key := range keys {
		if !slices.Contains(r.Forge.Answered, key) {
			r.Forge.Answered = append(r.Forge.Answered, key)
		}
	}
}

// taking is take as a change to a record.
func taking(keys ...string) func(*record.Record) {
	return func(r *record.Record) { take(r, keys...) }
}

func keysOf(commands []inbox.Command) (keys []string) {
	for _, c := range commands {
		keys = append(keys, c.Key)
	}
	return keys
}
