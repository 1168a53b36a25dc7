package implement

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/check"
	"github.com/pullwright/pullwright/pipeline/internal/skill"
	"github.com/pullwright/pullwright/skills"
)

// This file is what a task's skills do: their words in the prompt, and their programs before and after the model.

// skillWork is what an attempt's skills pass from writing to prompting and judging.
type skillWork struct {
	// tokens is the most that their words may take of a prompt.
	tokens int
	// checks are the handlers' verdicts on the tree with this hash.
	tree   string
	checks []record.Check
}

// produce gets the attempt's code from the task's handlers and from the model. It returns as write does.
func (d *draft) produce(ctx context.Context, attempt *record.Attempt) error {
	d.skills = skillWork{tokens: d.skills.tokens}
	chosen, err := d.chosen()
	if err == nil {
		err = d.writeWith(ctx, chosen, attempt)
	}
	if err == nil {
		err = d.addEntry()
	}
	if err == nil {
		err = d.fix(ctx)
	}
	if fault, ok := errors.AsType[*skill.Fault](err); ok {
		return &refusal{record.CauseSkill, fault.Error()}
	}
	d.skills.tree = d.tree.Hash()
	return err
}

// chosen returns the task's skills. A run that goes on elsewhere can do without one's words, but not without its code.
func (j *job) chosen() (chosen []skills.Skill, err error) {
	for _, id := range j.task.Skills {
		s, installed := j.run.Skills.Get(id)
		hadCode := slices.ContainsFunc(j.run.Record.Shortlists, func(list record.Shortlist) bool {
			return slices.ContainsFunc(list.Skills, func(offer record.Offer) bool { return offer.ID == id && offer.Code })
		})
		switch missing := s.MissingTools(); {
		case hadCode && !skill.HasCode(s):
			return nil, fmt.Errorf("task %s needs the code of the skill %s, which is not installed here: pass its folder with --skills", j.task.ID, id)
		case !installed:
			j.run.Notice("The skill %s is not installed here, so task %s went without its instructions.", id, j.task.ID)
		case len(missing) > 0 && skill.HasCode(s):
			return nil, fmt.Errorf("the skill %s needs %s: install that, or put its folder on PATH", id, strings.Join(missing, ", "))
		default:
			chosen = append(chosen, s)
		}
	}
	return chosen, nil
}

func (d *draft) writeWith(ctx context.Context, chosen []skills.Skill, attempt *record.Attempt) error {
	handled := false
	if d.tree.Hash() == d.from.Hash() {
		if err := d.execute(ctx, chosen); err != nil {
			attempt.Model = ""
			return err
		}
		handled = d.tree.Hash() != d.from.Hash() && d.failed == nil
	}
	changed, err := d.from.Differing(d.tree)
	if err != nil {
		return err
	}
	if handled && (!d.hasModelSkill() || within(d.task.Files, changed)) {
		attempt.Model = ""
	} else if err := d.askModel(ctx); err != nil {
		// The handlers' work stands if the model has nothing to add to it.
		if !handled || !refusedFor(err, record.CauseNoChange, record.CauseNoCode) {
			return err
		}
	}
	return d.postprocess(ctx, chosen)
}

func (d *draft) askModel(ctx context.Context) error {
	if err := d.write(ctx); err != nil {
		return err
	}
	if err := d.addEntry(); err != nil {
		return err
	}
	if err := d.fix(ctx); err != nil {
		return err
	}
	return d.checkNew(d.tree.Hash())
}

// execute runs the handlers that need no model. It also holds the task to the input contract of a skill with no program.
func (d *draft) execute(ctx context.Context, chosen []skills.Skill) error {
	for _, s := range chosen {
		if s.Entrypoint+s.Validator == "" && skill.HasCode(s) {
			if _, err := skill.NewInput(skill.Execute, d.run.Words(), d.task, d.tree, nil).Encode(s); err != nil {
				return err
			}
		}
		if s.Mode != skills.DeterministicOnly || s.Entrypoint == "" || skill.Verifies(s) {
			continue
		}
		before := d.tree.Hash()
		out, err := d.handle(ctx, s, skill.Execute)
		switch {
		case err != nil:
			return err
		case len(out.Errors) > 0:
			return &skill.Fault{ID: s.ID, Reason: "failed: " + strings.Join(out.Errors, "; ")}
		case d.tree.Hash() == before:
			d.run.Notice("The skill %s returned no change for task %s.", s.ID, d.task.ID)
		}
	}
	return nil
}

// postprocess passes the code through the handlers that follow the model. One that objects fails the attempt's checks.
func (d *draft) postprocess(ctx context.Context, chosen []skills.Skill) error {
	written := d.tree.Hash()
	for _, s := range chosen {
		if s.Mode != skills.LLMWithPostprocess || s.Entrypoint == "" || check.Failure(d.skills.checks) != nil {
			continue
		}
		if _, err := d.handle(ctx, s, skill.Postprocess); err != nil {
			return err
		}
	}
	now := d.tree.Hash()
	if now != written && (now == d.from.Hash() || slices.ContainsFunc(d.result.Attempts, func(a *record.Attempt) bool { return a.Tree == now })) {
		return &refusal{record.CauseNoChange, "once the skill has tidied it, that code is the same as before: write it another way"}
	}
	return nil
}

// handle runs a skill's handler and, unless that objects, applies its edits under the guards that a model's pass.
func (d *draft) handle(ctx context.Context, s skills.Skill, step string) (skill.Output, error) {
	out, err := d.checker.Program(ctx, s, s.Entrypoint, step, check.Work{Task: d.task, From: d.from, To: d.tree})
	if err != nil {
		return out, err
	}
	d.skills.checks = append(d.skills.checks, d.checker.Verdict("handler", s, out))
	changes := out.Changes(d.tree)
	if len(out.Errors) > 0 || len(changes) == 0 {
		return out, nil
	}
	if err = d.permit(changes); err == nil {
		if err = d.change(changes, record.FormHandler); !refusedFor(err, record.CauseBadEdit) {
			return out, err
		}
	}
	return out, &skill.Fault{ID: s.ID, Reason: "made an edit that is refused: " + err.Error()}
}

// validate adds the handlers' verdicts and the skills' own checks to an attempt.
func (j *job) validate(ctx context.Context, attempt *record.Attempt, tree *gitops.Snapshot) error {
	if j.skills.tree == tree.Hash() {
		if attempt.Checks = append(attempt.Checks, j.skills.checks...); check.Failure(attempt.Checks) != nil {
			return nil
		}
	}
	checks, err := j.checker.Skills(ctx, check.Work{Task: j.task, From: j.from, To: tree})
	attempt.Checks = append(attempt.Checks, checks...)
	return err
}

func (j *job) hasModelSkill() bool {
	return slices.ContainsFunc(j.task.Skills, func(id string) bool {
		s, _ := j.run.Skills.Get(id)
		return s.Mode != skills.DeterministicOnly && !skill.Verifies(s)
	})
}

// stoppedBySkill says why no further attempt can help, or is empty.
func (j *job) stoppedBySkill() string {
	last := j.result.Last()
	if last == nil {
		return ""
	}
	switch failed := check.Failure(last.Checks); {
	case last.Cause == record.CauseSkill:
		return text.Line(last.Refusal, 600)
	case failed != nil && failed.Name == check.BrokenSkill:
		return text.Line(failed.Detail, 600)
	case failed != nil && last.Model == "" && slices.Contains(last.Forms, record.FormHandler) && !j.hasModelSkill():
		return "what its handler wrote fails the checks, and the task has no skill for the model to correct it with"
	}
	return ""
}

// instructions is what a prompt gets of some skills. It is the same in each attempt, for the server's cache.
func (d *draft) instructions(ids ...string) string {
	var chosen []skills.Skill
	for _, id := range ids {
		if s, ok := d.run.Skills.Get(id); ok {
			chosen = append(chosen, s)
		}
	}
	task := strings.Join(slices.Concat([]string{d.task.Title, d.task.Description, d.run.Words()}, d.task.Files), "\n")
	words, cut := skill.Instructions(chosen, task, cmp.Or(d.skills.tokens, d.run.Settings.Limits.SkillTokens))
	for _, id := range cut {
		d.run.Notice("The skill %s is longer than its share of limits.skill_tokens, so prompts got the parts that best match the task.", id)
	}
	return words
}
