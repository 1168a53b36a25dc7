package record

import (
	"fmt"
	"slices"
	"strings"
)

// Revision is a round of tasks that was added after the run had ended.
type Revision struct {
	Reason string `json:"reason"`
	Tasks  []Task `json:"tasks"`
	// Looks are the planner's, for the tasks that came without files.
	Looks []Look `json:"look_ups,omitempty"`
	// KeepGood takes the commits of a comment that could not be met off the branch.
	KeepGood bool `json:"keep_good,omitempty"`
	// Before is how the run stood when the round began. Only the latest round has it.
	Before *Standing `json:"before,omitempty"`
	// NoEffect is set once the round has ended with the branch as it was. Dropped says that a person's stop ended it.
	NoEffect bool `json:"no_effect,omitempty"`
	Dropped  bool `json:"dropped,omitempty"`
}

// Standing is a branch's head and all that was found out about it. Final is nil if the head was not checked.
type Standing struct {
	Head    string   `json:"head"`
	Outcome Outcome  `json:"outcome"`
	Reason  string   `json:"reason,omitempty"`
	Tests   string   `json:"tests"`
	Files   []File   `json:"files,omitempty"`
	Final   *TestRun `json:"final,omitempty"`
	Review  *Review  `json:"review,omitempty"`
}

// Suggestion is a reviewer's own text for the lines First to Last of a file, as that was in Commit.
type Suggestion struct {
	Commit string `json:"commit"`
	Path   string `json:"path"`
	First  int    `json:"first"`
	Last   int    `json:"last"`
	Text   string `json:"text"`
}

// FormSuggestion is among an attempt's Forms if a Suggestion was applied as it was written.
const FormSuggestion = "suggestion"

// Round returns the latest revision, or nil.
func (r *Record) Round() *Revision {
	if n := len(r.Revisions); n > 0 {
		return r.Revisions[n-1]
	}
	return nil
}

// Standing is how the run stands now.
func (r *Record) Standing() *Standing {
	return &Standing{Head: r.Head, Outcome: r.Outcome, Reason: r.Reason, Tests: r.Tests, Files: r.Files, Final: r.Final, Review: r.Review}
}

// Restore undoes what has happened to the branch and its verdict since Standing.
func (r *Record) Restore(s *Standing) {
	r.Head, r.Outcome, r.Reason, r.Tests, r.Files, r.Final, r.Review = s.Head, s.Outcome, s.Reason, s.Tests, s.Files, s.Final, s.Review
}

// DropRound gives up the latest revision, with all that it committed.
func (r *Record) DropRound(reason string) {
	round := r.Round()
	before := round.Before
	if before == nil { // an earlier version began it, and kept no verdict
		before = &Standing{Head: r.Head, Outcome: Failed, Reason: "The branch has not been checked since a revision was stopped.", Tests: TestsNone, Files: r.Files}
		if results := r.CurrentResults(); len(results) > 0 {
			before.Head = results[0].From
		}
	}
	earlier := len(r.Results) - len(r.CurrentResults())
	for _, task := range round.Tasks {
		if r.Result(task.ID) == nil {
			r.Results = append(r.Results, &Result{TaskID: task.ID, From: before.Head})
		}
		if result := r.Result(task.ID); result.Status != StatusAnswered {
			result.Status, result.Reason = StatusUnmet, reason
		}
	}
	r.Rewrites = slices.DeleteFunc(r.Rewrites, func(w *Rewrite) bool { return w.Results > earlier })
	round.NoEffect, round.Dropped = true, true
	r.Restore(before)
}

// FollowUps lists the tasks of all revisions that still ask for a change: no question that was answered, and nothing that was given up.
func (r *Record) FollowUps() []Task {
	return slices.DeleteFunc(r.Tasks(), func(task Task) bool {
		result := r.Result(task.ID)
		return task.Kind != KindRevision || result != nil && (result.Status == StatusAnswered || result.Status == StatusUnmet)
	})
}

// withdrawn reports whether a commit is that of a comment which could not be met.
func (r *Record) withdrawn(commit string) bool {
	return slices.ContainsFunc(r.Results, func(result *Result) bool {
		return result.Status == StatusUnmet && slices.Contains(result.Commits(), commit)
	})
}

// Answer is what the model last said to the comment that the task is about, or "".
func (r *Result) Answer() string {
	for _, attempt := range slices.Backward(r.Attempts) {
		if attempt.Answer != "" {
			return attempt.Answer
		}
	}
	return ""
}

// Notes is what people have added to the request before it was built. An answer comes with its questions.
func (r *Record) Notes() string {
	var notes strings.Builder
	var asked []string
	for _, pass := range r.Planning {
		if pass.Note != "" && len(asked) > 0 {
			notes.WriteString("\n\nQuestions that were put to the author:")
			for i, question := range asked {
				fmt.Fprintf(&notes, "\n%d. %s", i+1, question)
			}
		}
		if pass.Note != "" {
			notes.WriteString("\n\nAdded later: " + pass.Note)
		}
		asked = pass.Questions
	}
	return notes.String()
}
