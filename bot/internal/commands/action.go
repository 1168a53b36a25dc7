package commands

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/pullwright/pullwright/bot/internal/forge"
	"github.com/pullwright/pullwright/bot/internal/forge/github"
	"github.com/pullwright/pullwright/bot/internal/issue"
	"github.com/pullwright/pullwright/bot/internal/issue/post"
	"github.com/pullwright/pullwright/bot/internal/spec"
	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/tempdir"
	"github.com/pullwright/pullwright/pipeline"
)

// summaryLimit keeps a job's summary under GitHub's 1 MiB, at four bytes a code point.
const summaryLimit = 250_000

// DefaultStopAfter leaves 20 of the 360 minutes that GitHub gives a job by default.
const DefaultStopAfter = 340 * time.Minute

// Action is one job of GitHub Actions. Spec is a path in the repository, for workflow_dispatch.
type Action struct {
	Label string
	Spec  string
	// Poll is how often a run looks for a stop.
	Poll time.Duration
	// StopAfter is when runs stop, so that they are saved and reported before GitHub kills the job.
	StopAfter time.Duration
}

// Handle does all that is unanswered on the issue or pull request of the job's event.
// The result is nil if no run was advanced or delivered. With an error there may still be one.
func (a Action) Handle(ctx context.Context, opts Options) (*Published, error) {
	local := &localState{}
	d, e, err := a.open(ctx, opts, local)
	if err != nil {
		return nil, err
	}
	defer d.Repo.Close()
	if e.Kind != forge.Dispatched {
		outcome, err := d.Handle(ctx, e)
		return published(d, outcome), err
	}
	order, err := a.dispatched(ctx, d, e, local)
	if order == nil {
		return nil, err
	}
	outcome, err := d.Run(ctx, *order)
	return published(d, outcome), err
}

// NeedsModel reports whether Handle would call a model. It changes nothing on GitHub.
func (a Action) NeedsModel(ctx context.Context, opts Options) (bool, error) {
	local := &localState{}
	d, e, err := a.open(ctx, opts, local)
	if err != nil {
		return false, err
	}
	defer d.Repo.Close()
	if e.Kind != forge.Dispatched {
		return d.NeedsModel(ctx, e)
	}
	order, err := a.dispatched(ctx, d, e, local)
	if order == nil {
		return false, err
	}
	return d.OrderNeedsModel(ctx, *order)
}

// Summary is the report for a job's summary.
func (p *Published) Summary() string {
	return pipeline.ReportWithin(p.Record, summaryLimit, post.Whole(p.Record))
}

func (a Action) open(ctx context.Context, opts Options, local *localState) (*issue.Handler, forge.Event, error) {
	e, err := readEvent()
	if err != nil {
		return nil, e, err
	}
	token, err := github.Token(ctx)
	if err != nil {
		return nil, e, err
	}
	client, err := site{}.client(os.Getenv("GITHUB_REPOSITORY"), token, opts)
	if err != nil {
		return nil, e, err
	}
	repo, err := openRepo(opts.Repo)
	if err != nil {
		return nil, e, err
	}
	opts.Approve, opts.Confirm = nil, nil
	d, err := newHandler(ctx, repo, opts, connection{forge: client, token: fixedToken(token), unattended: true}, local)
	if err != nil {
		return nil, e, errors.Join(err, repo.Close())
	}
	d.Label, d.Poll, d.Workflow = a.Label, a.Poll, os.Getenv("GITHUB_WORKFLOW")
	newJob, deadline := d.NewJob, time.Now().Add(a.StopAfter)
	d.NewJob = func(ctx context.Context, base string) (pipeline.Job, error) {
		job, err := newJob(ctx, base)
		job.Deadline = deadline
		return job, err
	}
	return d, e, nil
}

func readEvent() (forge.Event, error) {
	for _, name := range []string{"GITHUB_EVENT_NAME", "GITHUB_EVENT_PATH", "GITHUB_REPOSITORY"} {
		if os.Getenv(name) == "" {
			return forge.Event{}, fmt.Errorf("%s is not set, so this is no job of GitHub Actions: elsewhere, use `pullwright run --issue OWNER/REPO#N --pr`", name)
		}
	}
	data, err := os.ReadFile(os.Getenv("GITHUB_EVENT_PATH"))
	if err != nil {
		return forge.Event{}, fmt.Errorf("cannot read the job's event: %w", err)
	}
	return github.ReadEvent(os.Getenv("GITHUB_EVENT_NAME"), data)
}

// dispatched reads the spec from the branch that the workflow was started on. The order is nil if there is none to carry out.
func (a Action) dispatched(ctx context.Context, d *issue.Handler, e forge.Event, local *localState) (*issue.Order, error) {
	if may, err := d.MayStart(ctx, e.Sender); !may {
		return nil, err
	}
	if a.Spec == "" {
		return nil, usageError{errors.New("a workflow_dispatch needs a spec: give the path of one in the repository, with --spec or the Action's input")}
	}
	base, isBranch := strings.CutPrefix(e.Ref, "refs/heads/")
	if !isBranch {
		return nil, fmt.Errorf("the workflow was started on %s, and a pull request needs a base branch: start it on a branch", e.Ref)
	}
	commits, err := d.Remote.Fetch(ctx, e.Ref)
	if err != nil {
		return nil, err
	}
	s, err := committedSpec(d.Repo, commits[e.Ref], a.Spec)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("the branch %s has no file %s: give the spec's path from the repository's root", base, a.Spec)
	} else if err != nil {
		return nil, err
	}
	local.Libraries = s.Libraries
	return &issue.Order{Request: record.Request{Title: s.Title, Text: s.Text}, Base: base, Once: true}, nil
}

// committedSpec goes through a file because a spec's name says how to read it.
func committedSpec(repo *gitops.Repo, commit, name string) (spec.Spec, error) {
	tree, err := repo.Snapshot(commit)
	if err != nil {
		return spec.Spec{}, err
	}
	data, err := tree.Read(path.Clean(name))
	if err != nil {
		return spec.Spec{}, err
	}
	dir, err := tempdir.Make()
	if err != nil {
		return spec.Spec{}, err
	}
	defer dir.Remove() //nolint:errcheck // the next command tries again
	file := filepath.Join(dir.Path, path.Base(name))
	if err := os.WriteFile(file, data, 0o600); err != nil {
		return spec.Spec{}, err
	}
	s, err := spec.Read(file, "", nil)
	if err != nil {
		return s, fmt.Errorf("%s: %w", name, errors.Unwrap(err))
	}
	return s, nil
}
