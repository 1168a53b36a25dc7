package pipeline

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/event"
	"github.com/pullwright/pullwright/internal/model"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/settings"
	"github.com/pullwright/pullwright/pipeline/internal/ask"
	"github.com/pullwright/pullwright/pipeline/internal/check"
	"github.com/pullwright/pullwright/pipeline/internal/run"
	"github.com/pullwright/pullwright/pipeline/internal/view"
	"github.com/pullwright/pullwright/skills"
)

// Job is what a run needs from today's process. None of it is taken from a record.
type Job struct {
	Repo     *gitops.Repo
	Settings settings.Settings
	Skills   *skills.Library
	Server   model.Server
	Emit     func(event.Event)
	// Approve is nil where there is nobody to ask; the run then saves and waits.
	Approve Approver
	// Confirm asks whether code may run in a sandbox that has gaps. Without it, the run is refused.
	Confirm func(question string) bool
	// Tools and Notices go into the record. Private values, such as the server's host, are kept out of it.
	Tools   map[string]string
	Notices []string
	Private []string
	// Fetched is set if the record came from another clone, and nothing vouches for it. It then cannot choose a package.
	Fetched bool
	// Unattended makes gaps in the sandbox a refusal, with no question.
	Unattended bool
	// Publish, if set, follows every save, with the new commit of the run's ref. Its error ends the run.
	Publish func(rec *record.Record, commit string) error
	// Mark, if set, changes the record in the first save, so that the change and the work stand or fall together.
	Mark func(*record.Record)
	// Deadline, if set, stops the run as a spent budget does.
	Deadline time.Time
	// Tip, for Resume, is the branch's commit if people have added to it.
	Tip string

	budget ask.Budget
}

// Order is what a new run is to do. Base is a commit, or "" in a repository that has none.
type Order struct {
	Request        record.Request
	Base, BaseName string
	PlanOnly       bool
	Forge          *record.Forge
	// Snapshot is Base, if that was made of uncommitted work.
	Snapshot string
}

type session struct {
	run     *run.Run
	asker   *ask.Asker
	checker *check.Checker
	index   *view.Index
	approve Approver
}

// Start makes a run and takes it as far as it goes. If there is a record, it is saved with its report, and
// the error is the cause of the outcome `error`. Without one, nothing was started.
func Start(ctx context.Context, job Job, order Order) (*record.Record, error) {
	var id [4]byte
	rand.Read(id[:])
	rec := &record.Record{
		SchemaVersion: record.SchemaVersion, Procedure: record.Procedure, RunID: fmt.Sprintf("%x", id), Tests: record.TestsNone, StartedAt: run.Now(),
		Base: order.Base, BaseName: order.BaseName, Request: order.Request, PlanOnly: order.PlanOnly,
		Planning: []*record.Planning{record.NewPlanning("")}, Forge: order.Forge, Snapshot: order.Snapshot,
	}
	return drive(ctx, job, rec, "")
}

// Resume continues a run, and returns as Start does. A note answers a quarantine or amends a plan;
// resuming without one accepts a plan that waits. A finished run is returned as it is.
func Resume(ctx context.Context, job Job, id, note string) (*record.Record, error) {
	rec, version, err := record.LoadWithCommit(job.Repo, id)
	if err != nil {
		return nil, err
	}
	pass := rec.Stage1()
	switch {
	case note != "" && rec.Building():
		return nil, fmt.Errorf("run %s has begun to build, so its plan cannot be amended: resume it without -m, or start a new run", id)
	case !CanAdvance(rec, note):
		return rec, writeReport(job.Repo, rec)
	case checkCommands(job, rec) != nil:
		return nil, checkCommands(job, rec)
	case note != "":
		amend(rec, note)
	case pass.Checkpoint == record.Waiting && rec.Outcome == record.NeedsInput:
		pass.Checkpoint = record.Accepted
	case rec.Outcome == record.Passed:
		rec.PlanOnly = false
	}
	adopt(rec, job.Tip)
	return drive(ctx, job, rec, version)
}

// checkCommands keeps a run from going on without the test command that it was started with.
func checkCommands(job Job, rec *record.Record) error {
	if rec.Settings.Test != "" && job.Settings.Test == "" {
		return fmt.Errorf("run %s had the test command %.200q, and a record's commands are never run: if you trust it, pass it again with --test", rec.RunID, rec.Settings.Test)
	}
	return nil
}

// CanAdvance reports whether Resume with this note would do anything. If not, it needs only the job's Repo.
func CanAdvance(rec *record.Record, note string) bool {
	return !rec.Finished() && (note != "" || rec.Outcome != record.NeedsInput || !rec.Stage1().Asks())
}

func drive(ctx context.Context, job Job, rec *record.Record, version string) (*record.Record, error) {
	if err := prepareCommits(ctx, job, rec); err != nil {
		return nil, err
	}
	running, job, done := metered(ctx, job)
	defer done()
	s, err := open(job, rec, version)
	if err != nil {
		return nil, err
	}
	defer s.checker.Close()
	defer s.asker.Close()
	if job.Server != nil {
		if err := s.asker.CheckFits(ctx); err != nil {
			return nil, err
		}
	}
	unlock, err := lock(job.Repo, rec.RunID)
	if err != nil {
		return nil, err
	}
	defer unlock()
	rec.Outcome, rec.Reason = record.Running, ""
	if job.Mark != nil {
		job.Mark(rec)
	}
	if err := s.run.Save("Start"); err != nil {
		return nil, err
	}

	rec.Outcome, rec.Reason, err = s.advance(running)
	switch {
	case err != nil && running.Err() != nil:
		rec.Outcome, rec.Reason, err = record.Interrupted, "The run was stopped. What was done is kept.", nil
		if cause := context.Cause(running); !errors.Is(cause, context.Canceled) {
			rec.Reason = s.run.Scrub(cause.Error())
		}
	case err != nil:
		rec.Outcome, rec.Reason = record.Errored, s.run.Scrub(err.Error())
	}
	s.asker.Close()
	s.learn()
	if saveErr := s.run.Save("End: " + string(rec.Outcome)); saveErr != nil {
		rec.Outcome, rec.Reason, err = record.Errored, s.run.Scrub(saveErr.Error()), errors.Join(err, saveErr)
	}
	return rec, errors.Join(s.run.WithoutSecrets(err), writeReport(job.Repo, rec))
}

func open(job Job, rec *record.Record, version string) (*session, error) {
	base, err := job.Repo.Snapshot(rec.Base)
	if err != nil {
		return nil, err
	}
	if job.Unattended && job.Settings.Sandbox.Mode == settings.Auto {
		job.Settings.Sandbox.Mode = settings.Required
	}
	r := &run.Run{
		Repo: job.Repo, Base: base, Record: rec, Version: version,
		Settings: job.Settings, Skills: job.Skills, Emit: job.Emit, Publish: job.Publish, Confirm: job.Confirm, Fetched: job.Fetched,
	}
	r.HidePrivate(job.Private)
	rec.Settings = r.RecordedSettings()
	if rec.Tools == nil {
		rec.Tools = map[string]string{}
	}
	maps.Copy(rec.Tools, job.Tools)
	for _, notice := range job.Notices {
		r.Notice("%s", notice)
	}
	checker, err := check.Open(r)
	if err != nil {
		return nil, err
	}
	asker := ask.New(r, job.Server, job.budget)
	asker.Programs = checker.RoleProgram
	return &session{run: r, asker: asker, checker: checker, index: view.NewIndex(), approve: job.Approve}, nil
}

// lock keeps a second process on this machine from advancing the run. The system frees it if this one is killed.
func lock(repo *gitops.Repo, id string) (unlock func(), err error) {
	if err := os.MkdirAll(record.Dir(repo, id), 0o755); err != nil {
		return nil, err
	}
	file := flock.New(filepath.Join(record.Dir(repo, id), "lock"))
	if got, err := file.TryLock(); err != nil {
		return nil, err
	} else if !got {
		return nil, fmt.Errorf("another process is advancing run %s: wait for it, or stop it first", id)
	}
	return func() { _ = file.Close() }, nil
}
