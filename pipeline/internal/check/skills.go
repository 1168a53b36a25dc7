package check

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/event"
	"github.com/pullwright/pullwright/internal/proc"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/tempdir"
	"github.com/pullwright/pullwright/pipeline/internal/sandbox"
	"github.com/pullwright/pullwright/pipeline/internal/skill"
	"github.com/pullwright/pullwright/skills"
)

// BrokenSkill names the check that fails where a skill itself is at fault.
const BrokenSkill = "broken skill"

// Program runs a skill's program in the sandbox, in a checkout of the work so far. Only what it prints counts: the next
// sync undoes what it writes there. A *skill.Fault is the skill's own; any other error is this machine's.
func (c *Checker) Program(ctx context.Context, s skills.Skill, program, step string, w Work) (skill.Output, error) {
	changed, err := w.From.Differing(w.To)
	if err != nil {
		return skill.Output{}, err
	}
	input, err := skill.NewInput(step, c.run.Words(), w.Task, w.To, changed).Encode(s)
	if err == nil {
		err = c.ready(ctx)
	}
	if err != nil {
		return skill.Output{}, err
	}
	c.run.Emit(event.Working{What: w.Task.ID + ": running " + s.ID})
	result, err := c.runProgram(ctx, s, program, input, w.To)
	if err != nil {
		return skill.Output{}, err
	}
	return skill.Decode(s, program, step, result)
}

// RoleProgram is Program for stage 1, in a checkout of the branch as it is. It adds no library, as no plan stands yet.
func (c *Checker) RoleProgram(ctx context.Context, s skills.Skill, program string, in skill.Input) (fields skill.Reply, objections []string, err error) {
	input, err := in.Encode(s)
	if err != nil {
		return nil, nil, err
	}
	if _, err := c.Baseline(ctx); err != nil { // it has the scratch folder until it ends
		return nil, nil, err
	}
	tree, err := c.run.Repo.Snapshot(c.run.Record.Tip())
	if err != nil {
		return nil, nil, err
	}
	c.run.Emit(event.Working{What: "running " + s.ID})
	result, err := c.runProgram(ctx, s, program, input, tree)
	if err != nil {
		return nil, nil, err
	}
	result.Stdout = c.run.Scrub(result.Stdout) // it goes into the record
	return skill.DecodeRole(s, program, in.Step, result)
}

func (c *Checker) runProgram(ctx context.Context, s skills.Skill, program string, input []byte, tree *gitops.Snapshot) (result proc.Result, err error) {
	if err := c.scratch.Sync(tree); err != nil {
		return result, err
	}
	folder, err := tempdir.Make()
	if err != nil {
		return result, err
	}
	defer folder.Remove() //nolint:errcheck // the next command tries again
	dir := folder.Path
	c.run.Hide(dir, "<skill>")
	if err := skill.Copy(s.Files, dir); err != nil {
		return result, fmt.Errorf("cannot copy the skill %s to the sandbox: %w", s.ID, err)
	}
	args := skill.Command(dir, program)
	if args == nil {
		return result, &skill.Fault{ID: s.ID, Reason: "is broken: " + program + " is no program; start it with a #! line"}
	}
	result, err = c.box.Run(ctx, sandbox.Command{
		Args: args, Stdin: input, ReadOnly: []string{dir},
		Env: []string{"PULLWRIGHT_SKILL_DIR=" + dir, "PYTHONDONTWRITEBYTECODE=1", "PYTHONHASHSEED=0", "PYTHONUTF8=1"},
	})
	if err != nil {
		return result, fmt.Errorf("cannot run %s of the skill %s: %w", program, s.ID, err)
	}
	result.Stderr = c.run.Scrub(result.Stderr)
	return result, nil
}

// Skills runs the checks that skills bring, until one fails: those of the task's own, and of every verification skill that fits it.
func (c *Checker) Skills(ctx context.Context, w Work) (checks []record.Check, err error) {
	changed, err := w.From.Differing(w.To)
	if err != nil {
		return nil, err
	}
	for _, s := range c.run.Skills.All() {
		if !slices.Contains(w.Task.Skills, s.ID) && (!skill.Verifies(s) || !skill.Fits(s.Languages, changed)) {
			continue
		}
		found, err := c.skillChecks(ctx, s, w, changed)
		if fault, ok := errors.AsType[*skill.Fault](err); ok {
			found = append(found, verdict(BrokenSkill, s.ID, []string{c.run.Scrub(fault.Error())}, ""))
		} else if err != nil {
			return nil, err
		}
		if checks = append(checks, found...); Failure(checks) != nil {
			break
		}
	}
	return checks, nil
}

func (c *Checker) skillChecks(ctx context.Context, s skills.Skill, w Work, changed []string) (checks []record.Check, err error) {
	if missing := s.MissingTools(); len(missing) > 0 && skill.HasCode(s) {
		c.run.Notice("The checks of the skill %s did not run: install %s.", s.ID, strings.Join(missing, ", "))
		return []record.Check{{Name: "validator of " + s.ID, Skill: s.ID, Status: record.StatusSkipped, Detail: "not installed: " + strings.Join(missing, ", ")}}, nil
	}
	if s.Entrypoint == "" && slices.Contains(s.Contracts, "output") { // with no handler, the output is the model's
		written, err := json.Marshal(skill.Output{Files: skill.Read(w.To, changed)})
		if err != nil {
			return nil, err
		}
		var faults []string
		if breach := s.Breach("output", written); breach != nil {
			faults = []string{c.run.Scrub("The files break the skill's contract: " + breach.Error())}
		}
		checks = append(checks, verdict("contract of "+s.ID, s.ID, faults, ""))
	}
	programs := []string{s.Validator}
	if skill.Verifies(s) && s.Entrypoint != s.Validator {
		programs = append(programs, s.Entrypoint)
	}
	for _, program := range programs {
		if program == "" || Failure(checks) != nil {
			continue
		}
		out, err := c.Program(ctx, s, program, skill.Validate, w)
		if err != nil {
			return checks, err
		}
		checks = append(checks, c.Verdict("validator", s, out))
	}
	return checks, nil
}

// Verdict is the check that a program's output amounts to.
func (c *Checker) Verdict(kind string, s skills.Skill, out skill.Output) record.Check {
	var faults []string
	for _, fault := range out.Errors {
		faults = append(faults, c.run.Scrub(fault))
	}
	return verdict(kind+" of "+s.ID, s.ID, faults, "")
}
