package issue

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pullwright/pullwright/bot/internal/forge"
	"github.com/pullwright/pullwright/bot/internal/issue/inbox"
	"github.com/pullwright/pullwright/bot/internal/issue/words"
	"github.com/pullwright/pullwright/internal/record"
)

// atRest is an issue whose run has passed, and whose pull request is open and up to date.
func atRest() *state {
	pass := record.NewPlanning("")
	pass.Plan = &record.Plan{Tasks: []record.Task{{ID: "t1"}}}
	r := &record.Record{
		Outcome: record.Passed, Head: "head", BaseName: "main", Files: []record.File{{Path: "a.go"}}, Planning: []*record.Planning{pass},
		Results: []*record.Result{{TaskID: "t1", Status: record.StatusPassed, Attempts: []*record.Attempt{{Commit: "head"}}}},
		Forge:   &record.Forge{Issue: 1, PullRequest: 2, Pushed: "head", Runs: 1},
	}
	r.Forge.Delivered = r.DeliveryKey()
	return &state{issue: 1, record: r, pull: &forge.Pull{Number: 2, Open: true}, tip: "head", tried: map[string]bool{}}
}

type change func(*state)

func says(verb, note string) change {
	return func(st *state) {
		st.commands = append(st.commands, inbox.Command{Key: verb + note, Verb: verb, Note: note, On: 2})
	}
}

func mention(st *state) {
	st.commands = append(st.commands, inbox.Command{Key: "mention", Verb: words.Fix, Note: "Why?", Mention: true, On: 2, At: time.Unix(1, 0)})
}

func labelled(needs ...dependency) change {
	return func(st *state) { st.label = &labelling{dependencies: dependencies{needs: needs}} }
}

func failingCI(st *state) { st.ci = &ciFailure{key: "ci", tasks: []inbox.Task{{}}} }
func noRun(st *state)     { st.record, st.pull, st.tip = nil, nil, "" }
func pushed(st *state)    { st.tip = "theirs" }
func merged(st *state)    { st.pull.Open, st.pull.Merged = false, true }
func conflict(st *state)  { st.conflicts = true }

// revising has a revision that has come to this outcome, with a commit that is not pushed.
func revising(outcome record.Outcome) change {
	return func(st *state) {
		r := st.record
		r.Revisions = append(r.Revisions, &record.Revision{Tasks: []record.Task{{ID: "r1-1", Kind: record.KindRevision}}, Before: r.Standing()})
		r.Outcome, r.Head, r.Forge.Replies = outcome, "revised", []record.Reply{{Key: "asked", TaskID: "r1-1"}}
	}
}

func stopped(st *state) {
	revising(record.Interrupted)(st)
	st.record.Forge.Stopped = true
}

func asking(st *state) {
	r := st.record
	r.Outcome, r.Head, r.Results, st.pull, st.tip = record.NeedsInput, "", nil, nil, ""
	r.Stage1().Breaker.State, r.Stage1().Questions = record.Quarantined, []string{"Which?"}
	r.Forge.Delivered = r.DeliveryKey()
}

func stackedOn(parent forge.Pull) change {
	return func(st *state) { parent.Head = "below"; st.parent, st.record.BaseName = &parent, "below" }
}

func TestNext(t *testing.T) {
	ours := func(number int, head, base string) dependency {
		return dependency{number: number, pull: &forge.Pull{Number: number, Head: head, Base: base, Open: true}}
	}
	for _, c := range []struct {
		name    string
		changes []change
		want    kind
		text    string
	}{
		{"nothing is unanswered", nil, "", ""},

		{"a label", []change{noRun, labelled()}, doStart, ""},
		{"a reader's label", []change{noRun, labelled(), func(st *state) { st.label.refused = true }}, doIgnore, "write permission"},
		{"a label on text that was edited since", []change{noRun, labelled(), func(st *state) { st.label.unread = inbox.ErrEdited }}, doHold, "edited"},
		{"a label over people's commits", []change{pushed, labelled()}, doHold, "not Pullwright's"},
		{"a label after the last run allowed", []change{labelled(), func(st *state) { st.record.Forge.Runs = maxRuns }}, doHold, "limit"},
		{"a command with no run", []change{noRun, says(words.Retry, "")}, doReply, "no run"},

		{"an open dependency", []change{noRun, labelled(dependency{number: 7})}, doWait, "Waiting for #7"},
		{"a dependency with our pull request", []change{noRun, labelled(ours(7, "a", "main"))}, doStart, ""},
		{"two dependencies in one stack", []change{noRun, labelled(ours(7, "a", "main"), ours(8, "b", "a"))}, doStart, ""},
		{"two dependencies side by side", []change{noRun, labelled(ours(7, "a", "main"), ours(8, "b", "main"))}, doWait, "#7, #8"},
		{"a dependency that was given up", []change{noRun, labelled(dependency{number: 7, abandoned: true})}, doWait, "built anyway?"},
		{"a cycle", []change{noRun, labelled(dependency{number: 7}), func(st *state) { st.label.cycle = []int{1, 7, 1} }}, doWait, "#1 → #7 → #1"},
		{"the pull request below is open", []change{stackedOn(forge.Pull{Open: true})}, "", ""},
		{"the pull request below has merged", []change{stackedOn(forge.Pull{Merged: true})}, doRestack, ""},
		{"the pull request below was closed", []change{stackedOn(forge.Pull{})}, doReply, "closed without a merge"},

		{"an answer to questions", []change{asking, says(inbox.Remark, "")}, doAnswer, ""},
		{"an approval of questions", []change{asking, says(words.Approve, "")}, doReply, "No plan"},
		{"a mention before there is a pull request", []change{asking, mention}, doReply, "no pull request"},

		{"a fix", []change{says(words.Fix, "Rename it.")}, doRevise, ""},
		{"a fix that says nothing", []change{says(words.Fix, "")}, doReply, "Say what"},
		{"a mention", []change{mention}, doRevise, ""},
		{"a mention after the merge", []change{merged, mention}, "", ""},
		{"a fix after the merge", []change{merged, says(words.Fix, "Rename it.")}, doReply, "Not included"},
		{"a merge during a revision", []change{revising(record.Running), merged}, doEnd, ""},
		{"a finished revision", []change{revising(record.Passed)}, doDeliver, ""},
		{"a revision that a push overtook", []change{revising(record.Passed), pushed}, doRedo, ""},
		{"a reply while another job has the run", []change{revising(record.Running), says(words.Approve, "")}, "", ""},
		{"replies that a dead job left", []change{says(words.Update, ""), func(st *state) { st.record.Forge.Outbox = []record.Reply{{}} }}, doSend, ""},

		{"a push", []change{pushed}, doCheck, ""},
		{"a push is checked before an update", []change{pushed, says(words.Update, "")}, doCheck, ""},
		{"a rebuild over people's commits", []change{says(words.Rebuild, ""), func(st *state) { st.record.Adopted = []string{"theirs"} }}, doReply, "replace them"},
		{"a rebuild", []change{says(words.Rebuild, "")}, doRestart, ""},
		{"a fix that asks for a merge", []change{conflict, says(words.Fix, "Resolve the conflicts")}, doUpdate, ""},
		{"a fix about another kind of conflict", []change{says(words.Fix, "The names conflict")}, doRevise, ""},
		{"a question about a conflict", []change{conflict, says(words.Fix, "Why is there a merge conflict?")}, doRevise, ""},

		{"a stop", []change{revising(record.Running), says(words.Stop, "")}, doStop, ""},
		{"a stop with nothing running", []change{says(words.Fix, "Rename it."), says(words.Stop, "")}, doReply, "Nothing is running"},
		{"a retry after a stop", []change{stopped, says(words.Retry, "")}, doResume, ""},
		{"an update after a stop", []change{stopped, says(words.Update, "")}, doDrop, ""},
		{"a fix after a stop", []change{stopped, says(words.Fix, "Rename it.")}, doDrop, ""},
		{"a push after a stop", []change{stopped, pushed}, doDrop, ""},
		{"a push and a retry after a stop", []change{stopped, pushed, says(words.Retry, "")}, doResume, ""},

		{"failed CI", []change{failingCI}, doCorrect, ""},
		{"failed CI on the base too", []change{failingCI, func(st *state) { st.ci.onBaseToo = true }}, doReply, "base branch too"},
		{"failed CI after the last correction", []change{failingCI, func(st *state) { st.record.Forge.CICorrections = maxCICorrections }}, doReply, "no more"},
	} {
		t.Run(c.name, func(t *testing.T) {
			st := atRest()
			for _, change := range c.changes {
				change(st)
			}
			got := next(st)
			if got == nil {
				got = &action{}
			}
			if got.kind != c.want || !strings.Contains(got.text, c.text) {
				t.Fatalf("got %q with %q, want %q with %q", got.kind, got.text, c.want, c.text)
			}
			st.tried[got.key] = true
			if again := next(st); again != nil && again.key == got.key {
				t.Errorf("a job would %s twice", got.kind)
			}
		})
	}
}

func TestOnlyWorkThatMissedTheMergeIsNotIncluded(t *testing.T) {
	updated := func(st *state) { st.record.Head, st.record.Forge.Replies = "rebased", []record.Reply{{Update: true}} }
	for _, c := range []struct {
		change change
		want   []string
	}{{revising(record.Passed), []string{"r1-1"}}, {updated, nil}} {
		st := atRest()
		c.change(st)
		merged(st)
		if next(st).mark(st, st.record); !slices.Equal(st.record.Forge.NotIncluded, c.want) || len(st.record.Forge.Outbox) != 1 {
			t.Errorf("not included: %v, want %v; replies: %v", st.record.Forge.NotIncluded, c.want, st.record.Forge.Outbox)
		}
	}
}
