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
	"github.com/pullwright/pullwright/internal/audit"
	"github.com/pullwright/pullwright/internal/event"
	"github.com/pullwright/pullwright/internal/model"
	"github.com/pullwright/pullwright/internal/settings"
	"github.com/pullwright/pullwright/pipeline/internal/ask"
	"github.com/pullwright/pullwright/pipeline/internal/check"
	"github.com/pullwright/pullwright/pipeline/internal/run"
	"github.com/pullwright/pullwright/pipeline/internal/store"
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
	Publish func(record *audit.Record, commit string) error
	// Mark, if set, changes the record in the first save, so that the change and the work stand or fall together.
	Mark func(*audit.Record)
	// Deadline, if set, stops the run as a spent budget does.
	Deadline time.Time
	// Tip, for Resume, is the branch's commit if people have added to it.
	Tip string

	budget ask.Budget
}

// Order is what a new run is to do. Base is a commit, or "" in a repository that has none.
type Order struct {
	Request        audit.Request
	Base, BaseName string
	PlanOnly       bool
	Forge          *audit.Forge
	// Snapshot is Base, if that was made of uncommitted work.
	Snapshot string
}

type session struct {
	run     *run.Run
	asker   *ask.Asker
	bench   *check.Bench
	index   *view.Index
	approve Approver
}

// Start makes a run and takes it as far as it goes. If there is a record, it is saved with its report, and
// the error is the cause of the outcome `error`. Without one, nothing was started.
func Start(ctx context.Context, job Job, order Order) (*audit.Record, error) {
	var id [4]byte
	rand.Read(id[:])
	record := &audit.Record{
		SchemaVersion: audit.SchemaVersion, Procedure: audit.Procedure, RunID: fmt.Sprintf("%x", id), Tests: audit.TestsNone, StartedAt: run.Now(),
		Base: order.Base, BaseName: order.BaseName, Request: order.Request, PlanOnly: order.PlanOnly,
		Planning: []*audit.Planning{audit.NewPlanning("")}, Forge: order.Forge, Snapshot: order.Snapshot,
	}
	return drive(ctx, job, record, "")
}

// Resume continues a run, and returns as Start does. A note answers a quarantine or amends a plan;
// resuming without one accepts a plan that waits. A finished run is returned as it is.
func Resume(ctx context.Context, job Job, id, note string) (*audit.Record, error) {
	record, version, err := store.Load(job.Repo, id)
	if err != nil {
		return nil, err
	}
	pass := record.Stage1()
	switch {
	case note != "" && record.Building():
		return nil, fmt.Errorf("run %s has begun to build, so its plan cannot be amended: resume it without -m, or start a new run", id)
	case !CanAdvance(record, note):
		return record, writeReport(job.Repo, record)
	case checkCommands(job, record) != nil:
		return nil, checkCommands(job, record)
	case note != "":
		amend(record, note)
	case pass.Checkpoint == audit.Waiting && record.Outcome == audit.NeedsInput:
		pass.Checkpoint = audit.Accepted
	case record.Outcome == audit.Passed:
		record.PlanOnly = false
	}
	adopt(record, job.Tip)
	return drive(ctx, job, record, version)
}

// checkCommands keeps a run from going on without the test command that it was started with.
func checkCommands(job Job, record *audit.Record) error {
	if record.Settings.Test != "" && job.Settings.Test == "" {
		return fmt.Errorf("run %s had the test command %.200q, and a record's commands are never run: if you trust it, pass it again with --test", record.RunID, record.Settings.Test)
	}
	return nil
}

// CanAdvance reports whether Resume with this note would do anything. If not, it needs only the job's Repo.
func CanAdvance(record *audit.Record, note string) bool {
	return !record.Finished() && (note != "" || record.Outcome != audit.NeedsInput || !record.Stage1().Asks())
}

func drive(ctx context.Context, job Job, record *audit.Record, version string) (*audit.Record, error) {
	if err := prepareCommits(ctx, job, record); err != nil {
		return nil, err
	}
	running, job, done := metered(ctx, job)
	defer done()
	s, err := open(job, record, version)
	if err != nil {
		return nil, err
	}
	defer s.bench.Close()
	defer s.asker.Close()
	if job.Server != nil {
		if err := s.asker.CheckFits(ctx); err != nil {
			return nil, err
		}
	}
	unlock, err := lock(job.Repo, record.RunID)
	if err != nil {
		return nil, err
	}
	defer unlock()
	record.Outcome, record.Reason = audit.Running, ""
	if job.Mark != nil {
		job.Mark(record)
	}
	if err := s.run.Save("Start"); err != nil {
		return nil, err
	}

	record.Outcome, record.Reason, err = s.advance(running)
	switch {
	case err != nil && running.Err() != nil:
		record.Outcome, record.Reason, err = audit.Interrupted, "The run was stopped. What was done is kept.", nil
		if cause := context.Cause(running); !errors.Is(cause, context.Canceled) {
			record.Reason = s.run.Scrub(cause.Error())
		}
	case err != nil:
		record.Outcome, record.Reason = audit.Errored, s.run.Scrub(err.Error())
	}
	s.asker.Close()
	s.learn()
	if saveErr := s.run.Save("End: " + string(record.Outcome)); saveErr != nil {
		record.Outcome, record.Reason, err = audit.Errored, s.run.Scrub(saveErr.Error()), errors.Join(err, saveErr)
	}
	return record, errors.Join(s.run.WithoutSecrets(err), writeReport(job.Repo, record))
}

func open(job Job, record *audit.Record, version string) (*session, error) {
	base, err := job.Repo.Snapshot(record.Base)
	if err != nil {
		return nil, err
	}
	if job.Unattended && job.Settings.Sandbox.Mode == settings.Auto {
		job.Settings.Sandbox.Mode = settings.Required
	}
	r := &run.Run{
		Repo: job.Repo, Base: base, Record: record, Version: version,
		Settings: job.Settings, Skills: job.Skills, Emit: job.Emit, Publish: job.Publish, Confirm: job.Confirm, Fetched: job.Fetched,
	}
	r.HidePrivate(job.Private)
	record.Settings = r.RecordedSettings()
	if record.Tools == nil {
		record.Tools = map[string]string{}
	}
	maps.Copy(record.Tools, job.Tools)
	for _, notice := range job.Notices {
		r.Notice("%s", notice)
	}
	bench, err := check.Open(r)
	if err != nil {
		return nil, err
	}
	asker := ask.New(r, job.Server, job.budget)
	asker.Programs = bench.RoleProgram
	return &session{run: r, asker: asker, bench: bench, index: view.NewIndex(), approve: job.Approve}, nil
}

// lock keeps a second process on this machine from advancing the run. The system frees it if this one is killed.
func lock(repo *gitops.Repo, id string) (unlock func(), err error) {
	if err := os.MkdirAll(run.Dir(repo, id), 0o755); err != nil {
		return nil, err
	}
	file := flock.New(filepath.Join(run.Dir(repo, id), "lock"))
	if got, err := file.TryLock(); err != nil {
		return nil, err
	} else if !got {
		return nil, fmt.Errorf("another process is advancing run %s: wait for it, or stop it first", id)
	}
	return func() { _ = file.Close() }, nil
}
