// Package commands does what each command asks for. It finds the repository, reads the request and the settings,
// makes sure that the model is there, and calls the pipeline.
package commands

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/bot/internal/models"
	"github.com/pullwright/pullwright/bot/internal/spec"
	"github.com/pullwright/pullwright/bot/internal/web/live"
	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/event"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/pipeline"
)

// ErrUsage marks an error in the caller's flags.
var ErrUsage = errors.New("wrong usage")

type usageError struct{ error }

func (usageError) Is(target error) bool { return target == ErrUsage }

// Options are common to all commands.
type Options struct {
	// Repo is any folder inside the repository.
	Repo string
	// Set holds the settings that flags give, by dotted key.
	Set map[string][]string
	// Emit gets the run's events.
	Emit func(event.Event)
	// Approve shows a plan at the checkpoint, and MayPull asks before a download. Both may be nil.
	Approve pipeline.Approver
	MayPull func(ctx context.Context, model string) bool
	// Confirm asks a question whose default answer is no. It is nil where there is nobody to ask.
	Confirm func(question string) bool
}

// Request is what a new run is to do. Spec is a path, or "-" for Stdin.
type Request struct {
	Spec     string
	Message  string
	Stdin    io.Reader
	Base     string
	Branch   string
	PlanOnly bool
	// Dirty starts from a snapshot of the work tree.
	Dirty bool
	issue int
}

// Result is a run as it stands, and where its report is saved.
type Result struct {
	Record     *record.Record
	ReportPath string
}

// Run starts a run and takes it as far as it goes. With an error there may still be a result: the run is then
// saved, and can be resumed.
func Run(ctx context.Context, opts Options, req Request) (*Result, error) {
	s, err := spec.Read(req.Spec, req.Message, req.Stdin)
	if err != nil {
		return nil, err
	}
	repo, err := openRepo(opts.Repo)
	if err != nil {
		return nil, err
	}
	defer repo.Close()
	order := pipeline.Order{Request: record.Request{Title: s.Title, Text: s.Text, Branch: req.Branch, Issue: req.issue}, PlanOnly: req.PlanOnly}
	if order.Base, order.BaseName, err = repo.Resolve(req.Base); err != nil {
		return nil, err
	}
	if req.Branch != "" {
		if err := repo.CheckBranch(req.Branch); err != nil {
			return nil, err
		}
	}
	if req.Dirty {
		if err := startFromWorkTree(ctx, repo, &order); err != nil {
			return nil, err
		}
	}
	local := &localState{Libraries: s.Libraries}
	job, err := newJob(ctx, repo, order.Base, opts, local)
	if err != nil {
		return nil, err
	}
	job.Notices = append(job.Notices, uncommittedNotices(ctx, repo, order)...)
	rec, err := pipeline.Start(ctx, job, order)
	return result(repo, rec), err
}

// Resume continues a run, the latest if id is "". A note answers its questions or amends its plan.
func Resume(ctx context.Context, opts Options, id, note string) (*Result, error) {
	repo, rec, err := openRun(opts, id)
	if err != nil {
		return nil, err
	}
	defer repo.Close()
	job := pipeline.Job{Repo: repo}
	if pipeline.CanAdvance(rec, note) {
		local, err := loadSaved(repo, rec)
		if err != nil {
			return nil, err
		}
		if job, err = newJob(ctx, repo, rec.Base, opts, local); err != nil {
			return nil, err
		}
	}
	rec, err = pipeline.Resume(ctx, job, rec.RunID, note)
	return result(repo, rec), err
}

func result(repo *gitops.Repo, rec *record.Record) *Result {
	if rec == nil {
		return nil
	}
	return &Result{Record: rec, ReportPath: pipeline.ReportPath(repo, rec.RunID)}
}

// settingsJob gathers today's settings.
func settingsJob(repo *gitops.Repo, base string, opts Options, local *localState) (pipeline.Job, error) {
	job := pipeline.Job{Repo: repo, Fetched: local.Fetched, Approve: opts.Approve, Confirm: opts.Confirm, Emit: opts.Emit, Unattended: os.Getenv("CI") == "true"}
	if err := repo.CheckComplete(base); err != nil {
		return job, err
	}
	repoFiles, err := runConfig(repo, base)
	if err == nil {
		job.Settings, err = local.settings(repoFiles, opts.Set)
	}
	return job, err
}

// offlineJob is settingsJob with the skills.
func offlineJob(repo *gitops.Repo, base string, opts Options, local *localState) (pipeline.Job, error) {
	job, err := settingsJob(repo, base, opts, local)
	if err != nil {
		return job, err
	}
	var warnings []string
	job.Skills, warnings, err = committedSkills(repo, base, job.Settings)
	// A warning names its skill's file. One outside the repository is for the user alone, and a record may be pushed.
	home, _ := os.UserHomeDir() // there may be none
	outside := append([]string{home}, job.Settings.Skills...)
	for _, warning := range warnings {
		if slices.ContainsFunc(outside, func(dir string) bool { return dir != "" && strings.Contains(warning, " "+dir) }) {
			opts.Emit(event.Notice{Text: strings.ReplaceAll(warning, " "+home+string(filepath.Separator), " ~/")})
		} else {
			job.Notices = append(job.Notices, warning)
		}
	}
	return job, err
}

// newJob is offlineJob with the model servers. It fails before a run begins if one is wrong.
func newJob(ctx context.Context, repo *gitops.Repo, base string, opts Options, local *localState) (pipeline.Job, error) {
	job, err := offlineJob(repo, base, opts, local)
	if err != nil {
		return job, err
	}
	job.Emit = live.Tee(ctx, repo, local.saveOnce(repo, opts.Emit))
	servers, err := models.New(job.Settings)
	if err != nil {
		return job, err
	}
	job.Server, job.Private = servers, servers.Private()
	job.Tools = map[string]string{"pullwright": Version(), "system": runtime.GOOS + "/" + runtime.GOARCH}
	if servers.Ollama != nil {
		if job.Tools["ollama"], err = servers.Ollama.Version(ctx); err != nil {
			return job, err
		}
	}
	return job, servers.Ensure(ctx, opts.MayPull, opts.Emit)
}

// Locate ranks the base's files for a request, best first, with no model.
func Locate(ctx context.Context, opts Options, req Request, limit int) ([]record.Located, error) {
	s, err := spec.Read(req.Spec, req.Message, req.Stdin)
	if err != nil {
		return nil, err
	}
	repo, err := openRepo(opts.Repo)
	if err != nil {
		return nil, err
	}
	defer repo.Close()
	base, _, err := repo.Resolve(req.Base)
	if err != nil {
		return nil, err
	}
	return pipeline.Locate(ctx, repo, base, s.Text, limit)
}

// Version is this build's version, as Go recorded it.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "development build"
}
