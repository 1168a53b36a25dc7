package implement

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/ask"
	"github.com/pullwright/pullwright/pipeline/internal/check"
	"github.com/pullwright/pullwright/pipeline/internal/edit"
	"github.com/pullwright/pullwright/pipeline/internal/known"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
	"github.com/pullwright/pullwright/pipeline/internal/project"
	"github.com/pullwright/pullwright/pipeline/internal/prompt"
)

// This file gathers the parts that package prompt makes messages of.

const generalSkill = "implementation.file_writer"

// firstMessage opens a conversation for the call with this key.
func (d *draft) firstMessage(ctx context.Context, key string, room, adviceRoom int) (string, error) {
	profile, err := d.asker.Profile(ctx, d.question(""))
	if err != nil {
		return "", err
	}
	d.skills.tokens = min(d.run.Settings.Limits.SkillTokens, room/3)
	trouble := d.trouble(room)
	if d.move.Redraw { // the errors may be what misled the earlier draws, and without them all draws share one prompt
		trouble = prompt.Trouble{Failure: d.failureAtStart()}
	}
	if trouble.Advice, err = d.advise(ctx, key, adviceRoom); err != nil {
		return "", err
	}
	job := d.assignment()
	job.Looks = !profile.Small
	return prompt.First(ask.Brief(d.run.Record), strings.TrimSpace(d.folderRules()+"\n"+d.run.AskedLibraries().Prompt()), d.code(trouble, profile.Small), trouble, job, room), nil
}

// nextMessage tells the conversation what became of the last attempt.
func (d *draft) nextMessage(ctx context.Context, key string, room, adviceRoom int) (_ string, err error) {
	trouble := d.trouble(room)
	if d.refused != nil {
		return prompt.Next(trouble, func(room int) string { return d.namedInRefusal(trouble.Refusal, room) }, room), nil
	}
	trouble.Advice, err = d.advise(ctx, key, adviceRoom)
	return prompt.Next(trouble, func(room int) string { return d.codeOfFailure(trouble.Failure, room) }, room), err
}

func (d *draft) trouble(room int) prompt.Trouble {
	t := prompt.Trouble{Failure: d.failureAtStart(), Review: d.review, TestFirst: d.task.Kind == record.KindTest}
	past := d.past
	if d.review != "" {
		t.Failure, past = "", forReview(past)
	}
	if d.refused != nil && !d.move.Sections && (d.review == "" || len(past) > 0) {
		t.Refusal, t.Idle = d.refused.Refusal, d.refused.Cause == record.CauseNoChange || d.refused.Cause == record.CauseNoCode
	}
	for _, attempt := range past {
		t.Tried = append(t.Tried, tried(attempt))
	}
	if d.failed == nil {
		return t
	}
	t.Failure = text.Shorten(d.failed.Error, max(room, 600)) // a third of the room, in bytes
	if failed := check.Failure(d.failed.Checks); failed != nil && !slices.Contains(d.task.Skills, failed.Skill) {
		t.Notes = append(t.Notes, d.instructions(failed.Skill))
	}
	if generated := d.generatedTests(); mentions(t.Failure, generated) {
		t.Notes = append(t.Notes, "The new test in "+generated[0]+" was generated and may itself be wrong. The request decides.")
	}
	if hints := known.Hints(d.checker.Known.Match(d.failed.Error)); len(hints) > 0 {
		t.Notes = append(t.Notes, "Likely causes:\n"+ask.List(hints))
	}
	return t
}

// tried is an attempt in one line, for a conversation that was not there.
func tried(a *record.Attempt) string {
	if a.Commit == "" {
		return fmt.Sprintf("Try %d was not applied: %s", a.Number, text.Line(a.Refusal, 160))
	}
	var added []string
	for line := range strings.Lines(a.Diff) {
		if strings.HasPrefix(line, "+") && !strings.HasPrefix(line, "+++") {
			added = append(added, strings.TrimSpace(line[1:]))
		}
	}
	return fmt.Sprintf("Try %d wrote `%s`, and failed: %s", a.Number, text.Line(strings.Join(added, " "), 160), text.Line(a.Error, 160))
}

// failureAtStart is what fails on the tree that the task starts from, as far as that is the task's concern.
func (d *draft) failureAtStart() string {
	if d.task.Kind == record.KindTest || d.task.Kind == record.KindMerge || d.notBegun || d.subject != nil && d.subject.Stub {
		return ""
	}
	for _, result := range slices.Backward(d.run.Record.Results) {
		for _, attempt := range slices.Backward(result.Attempts) {
			if result != d.result && attempt.Tree == d.from.Hash() && attempt.Step != record.StepRevert && len(attempt.Checks) > 0 {
				last := attempt.Checks[len(attempt.Checks)-1]
				if last.Status == record.StatusFailed || attempt.Tests != nil && !attempt.Tests.Holds() {
					return last.Detail
				}
			}
		}
	}
	switch baseline := d.run.Record.Baseline; {
	case d.from.Hash() != d.run.Base.Hash():
		return ""
	case d.run.Settings.Test != "":
		return baseline.Detail
	default:
		return baseline.Explain(d.run.Record.Stage1().Plan.MustPass)
	}
}

func (d *draft) assignment() prompt.Job {
	job := prompt.Job{Forms: edit.Instructions, Create: d.unwritten()}
	if !d.run.Record.Stage1().Direct || d.task.Kind != "" || len(d.tasks) > 1 {
		job.Title, job.Description = d.task.Title, strings.TrimSpace(d.task.Description+"\n"+d.task.Approach)
	}
	if job.Comment = d.task.Comment && d.review == ""; job.Comment {
		job.Reasons = d.reasons()
	}
	if d.failed == nil && d.review == "" && (!d.task.Comment || d.task.Approach != "") {
		job.Change = slices.DeleteFunc(d.handwritten(d.task.Files), func(file string) bool { return !d.exists(file) })
	}
	if d.task.Kind == record.KindTest {
		for _, later := range d.later() {
			job.Later = append(job.Later, fmt.Sprintf("%s (%s)", later.Description, strings.Join(later.Files, ", ")))
		}
	}
	if slices.ContainsFunc(d.task.Files, lang.IsTest) {
		job.TestCommand = cmp.Or(d.asker.TestCommands(), "Tests use the language's standard library only.")
	}
	if d.subject != nil && d.subject.Stub && d.fromHead() {
		if job.Function = d.subject.Name; !d.move.Begin {
			job.Head = d.subject.head
		}
	}
	if job.Skills = d.instructions(d.task.Skills...); len(d.task.Skills) == 0 && !d.move.Sections {
		job.Skills = d.instructions(generalSkill)
	}
	return job
}

// folderRules is the guidance for the task's files beyond the root's, which every prompt starts with.
func (d *draft) folderRules() string {
	root, all := project.Rules(d.run.Base, nil, ask.RuleTokens), project.Rules(d.run.Base, d.task.Files, 2*ask.RuleTokens)
	for _, file := range unique(append(root.Truncated, all.Truncated...)) {
		d.run.Notice("%s is too long for the prompts, and was cut short.", file)
	}
	if slices.Equal(root.Sources, all.Sources) {
		return ""
	}
	return strings.Replace(all.Text, root.Text, "", 1)
}
