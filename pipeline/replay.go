package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/settings"
	"github.com/pullwright/pullwright/internal/tempdir"
	"github.com/pullwright/pullwright/pipeline/internal/ask"
	"github.com/pullwright/pullwright/pipeline/internal/check"
	"github.com/pullwright/pullwright/pipeline/internal/compare"
	"github.com/pullwright/pullwright/pipeline/internal/implement"
)

// Replayed is what a replay found. Steps counts the commits whose trees and checks came out the same.
// Difference is nil if all did. Tests is how the tests did this time.
type Replayed struct {
	Record     *record.Record
	Steps      int
	Tests      string
	Difference *record.Difference
	Notes      []string
}

// Replay does a run again from its recorded replies and compares it with its record. It calls no model, needs the
// sandbox, and writes no object or ref to the repository. The job's Server is not used.
func Replay(ctx context.Context, job Job, id string) (*Replayed, error) {
	rec, _, err := record.LoadWithCommit(job.Repo, id)
	if err != nil {
		return nil, err
	}
	if job.Settings.Sandbox.Mode == settings.Off {
		return nil, errors.New("a replay runs code from a record, so it needs the sandbox: leave out --sandbox off, and grant what the checks need")
	}
	if err := checkCommands(job, rec); err != nil {
		return nil, err
	}
	found := &Replayed{Record: rec, Tests: record.TestsNone}
	if found.Notes, found.Difference = compare.Commits(job.Repo, rec); found.Difference != nil {
		return found, nil
	}
	dir, err := tempdir.Make()
	if err != nil {
		return nil, err
	}
	defer dir.Remove() //nolint:errcheck // the next command tries again
	if job.Repo, err = job.Repo.Shadow(dir.Path); err != nil {
		return nil, err
	}
	defer job.Repo.Close()
	if rec.Procedure != record.Procedure {
		return found, found.recheck(ctx, job)
	}
	return found, found.redo(ctx, job)
}

// recheck is the replay of a run that another version of Pullwright began, whose replies would give other commits today.
// It holds each recorded diff against its commit, and runs the tests on the head.
func (found *Replayed) recheck(ctx context.Context, job Job) error {
	recorded := found.Record
	found.Notes = append(found.Notes, "Another version of Pullwright began this run, so its commits were checked and tested, and not made again from the replies.")
	if found.Steps, found.Difference = compare.Diffs(job.Repo, recorded); found.Difference != nil || recorded.Final == nil {
		return nil
	}
	again := *recorded
	job.Unattended = true
	s, err := open(job, &again, "")
	if err != nil {
		return err
	}
	defer s.checker.Close()
	head, err := job.Repo.Snapshot(recorded.Head)
	if err != nil {
		return err
	}
	tests, _, err := s.checker.Tests(ctx, head, check.Demand{Whole: true, Finished: true})
	if err == nil {
		found.Tests, found.Difference = tests.Result, compare.Final(recorded, tests)
	}
	return err
}

func (found *Replayed) redo(ctx context.Context, job Job) (err error) {
	recorded, again := found.Record, blank(found.Record)
	if job.Settings, err = replaySettings(job.Settings, recorded.Settings); err != nil {
		return err
	}
	job.Server, job.Approve, job.Unattended = nil, nil, true
	errDiffers := errors.New("the replay differs")
	job.Publish = func(*record.Record, string) error {
		if found.Steps, found.Difference = compare.SoFar(recorded, again); found.Difference != nil {
			return errDiffers
		}
		return nil
	}
	s, err := open(job, again, "")
	if err != nil {
		return err
	}
	defer s.checker.Close()
	s.run.Replaying, s.run.Settings.Approve = true, true
	s.approve = func(context.Context, *record.Planning) (bool, string, error) {
		return recorded.Planning[min(len(again.Planning), len(recorded.Planning))-1].Checkpoint != record.Amended, "", nil
	}
	if again.Settings.Test != recorded.Settings.Test {
		found.Notes = append(found.Notes, fmt.Sprintf("The test command was %q here, and %q in the record.", again.Settings.Test, recorded.Settings.Test))
	}
	again.Outcome, err = s.redoRounds(ctx, recorded)
	again.Decide()
	found.Tests = again.Tests
	conflict, _ := errors.AsType[*NotUpdated](err)
	switch {
	case errors.Is(err, errDiffers):
	case conflict != nil:
		found.Difference = &record.Difference{Step: "an update", Recorded: "done", Replayed: conflict.Error()}
	case errors.Is(err, ask.ErrUnrecorded) && recorded.Finished():
		found.Difference = &record.Difference{Step: "a model call", Recorded: "no such call", Replayed: err.Error()}
	case err == nil || errors.Is(err, ask.ErrUnrecorded):
		if found.Steps, found.Difference = compare.Whole(recorded, again); found.Difference == nil && recorded.Finished() {
			found.Difference = compare.Heads(job.Repo, recorded, again)
		}
	default:
		return err
	}
	return nil
}

// redoRounds advances the run and then each of its revisions, with the updates that followed each.
func (s *session) redoRounds(ctx context.Context, recorded *record.Record) (record.Outcome, error) {
	again := s.run.Record
	follow := func(commit string) {
		if slices.Contains(recorded.Adopted, commit) {
			adopt(again, commit)
		}
	}
	for dropped := false; ; {
		var err error
		if !dropped {
			again.Outcome, again.Reason, err = s.advance(ctx)
		}
		if passes := len(again.Planning); err == nil && passes < len(recorded.Planning) { // a person answered, or amended the plan
			amend(again, recorded.Planning[passes].Note)
			continue
		}
		for _, rewrite := range recorded.Rewrites {
			if err == nil && rewrite.Kind != record.Squash && rewrite.Results == len(again.Results) {
				follow(rewrite.OldHead)
				again.Outcome, again.Reason, err = s.update(ctx, implement.Updating{Onto: rewrite.NewBase, Stacked: rewrite.Stacked, OnlyCheck: rewrite.Kind == record.Recheck && recorded.Forge != nil})
			}
		}
		if err != nil || len(again.Revisions) == len(recorded.Revisions) {
			return again.Outcome, err
		}
		round := *recorded.Revisions[len(again.Revisions)]
		if dropped = round.Dropped; dropped { // nothing of it is on the branch, and its calls may break off
			again.Revisions = append(again.Revisions, &round)
			for _, task := range round.Tasks {
				again.Results = append(again.Results, cmp.Or(recorded.Result(task.ID), &record.Result{TaskID: task.ID}))
			}
			continue
		}
		if len(round.Tasks) > 0 {
			if first := recorded.Result(round.Tasks[0].ID); first != nil {
				follow(first.From)
			}
		}
		round.NoEffect = false
		beginRound(again, &round)
		again.Outcome = record.Running
	}
}

// blank keeps of a record only what came from outside the run: people's words, the model's replies, and the skills
// that earlier runs' success put on the shortlist.
// The passes of stage 1 before the first that was built stay as they are.
func blank(r *record.Record) *record.Record {
	first := compare.FirstBuilt(r)
	earlier := slices.Clone(r.Planning[:first])
	return &record.Record{
		SchemaVersion: r.SchemaVersion, Procedure: r.Procedure, RunID: r.RunID, Outcome: record.Running, Tests: record.TestsNone, StartedAt: r.StartedAt,
		Base: r.FirstBase(), BaseName: r.BaseName, Request: r.Request, PlanOnly: len(r.Results) == 0, Tools: maps.Clone(r.Tools),
		Planning: append(earlier, record.NewPlanning(r.Planning[first].Note)), Calls: r.Calls, Profiles: r.Profiles, Shortlists: r.Shortlists,
		Changelog: r.Changelog,
	}
}

// replaySettings takes from the record the numbers that shaped the run. Commands, libraries, protected paths and
// the sandbox stay today's.
func replaySettings(s, recorded settings.Settings) (settings.Settings, error) {
	s.Model, s.Models, s.Notes, s.Seed = recorded.Model, recorded.Models, recorded.Notes, recorded.Seed
	s.WriteTests, s.Review, s.BeginReply, s.ModelSize = recorded.WriteTests, recorded.Review, recorded.BeginReply, recorded.ModelSize
	s.Effort, s.Temperature = cmp.Or(recorded.Effort, settings.Standard), recorded.Temperature
	s.KnownIssues.Ignore, s.Squash, s.Commit = recorded.KnownIssues.Ignore, recorded.Squash, settings.Commit{}
	s.Approve, s.Lessons, s.References, s.Search.URL = false, false, false, "" // the last three only add to prompts
	return s, cmp.Or(takeNumbers(&s.Limits, recorded.Limits), takeNumbers(&s.Critic, recorded.Critic))
}

// takeNumbers copies a group of limits. One that the record lacks came after it was written, and stays as it is.
func takeNumbers[T settings.Limits | settings.Critic](to *T, from T) error {
	for field, value := range reflect.ValueOf(from).Fields() {
		if value.Int() < 0 {
			return errors.New("the record has a limit under 1, which no run can have: it is damaged, or was not written by Pullwright")
		} else if value.Int() > 0 {
			reflect.ValueOf(to).Elem().FieldByIndex(field.Index).Set(value)
		}
	}
	return nil
}
