// Package eval measures which model, settings or other agent solves a set of tasks, and at what cost.
// Hidden tests decide. docs/eval.md is its manual.
package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/event"
	"github.com/pullwright/pullwright/internal/model"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/settings"
	"github.com/pullwright/pullwright/internal/tempdir"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/check"
	"github.com/pullwright/pullwright/pipeline/internal/eval/task"
	"github.com/pullwright/pullwright/pipeline/internal/run"
)

// The agents.
const (
	Pullwright = "pullwright"
	Aider      = "aider"
	Bare       = "bare"    // one reply of the model
	Redrawn    = "redrawn" // more replies, until the visible tests pass
)

// Contender is one of what is compared: an agent with a model and settings.
type Contender struct {
	Name, Agent string
	// Settings gives those for a task's repository.
	Settings func(*gitops.Repo) (settings.Settings, error)
	Server   model.Server
	// Start does a run of Pullwright.
	Start func(ctx context.Context, a Attempt) (*record.Record, error)
}

// Attempt is what an agent gets. Repo is a shadow, so nothing that is done there reaches the user's repository.
type Attempt struct {
	Request, Base string
	Repo          *gitops.Repo
	Settings      settings.Settings
	Server        model.Server
	Emit          func(event.Event)
}

// Evaluation is a set of tasks and those who try them. With no contenders, it only finds out which tasks are sound.
type Evaluation struct {
	Tasks      []task.Task
	Contenders []Contender
	// Settings gives those with which a repository's tests are judged.
	Settings func(*gitops.Repo) (settings.Settings, error)
	// Folder keeps the results. Version is this build's: results of another are not taken up.
	Folder, Version string
	Emit            func(event.Event)
	Confirm         func(question string) bool

	scratch *tempdir.Dir
}

// sound is a task with tests that tell right from wrong.
type sound struct {
	task.Task
	finding
}

// Run does what the folder lacks, and sums all of it up. With an error, the summary has what was done by then.
func (e *Evaluation) Run(ctx context.Context) (summary *Summary, err error) {
	unlock, err := lockFolder(e.Folder)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if e.scratch, err = tempdir.Make(); err != nil {
		return nil, err
	}
	defer e.scratch.Remove() //nolint:errcheck // the next command tries again
	summary = &Summary{Version: formatVersion, Folder: e.Folder, Results: []Result{}, Skipped: []Skipped{}, Found: []Found{}}
	tasks, err := e.findTasks(ctx, summary)
	if err == nil {
		err = e.tryTasks(ctx, tasks, summary)
	}
	if err != nil && len(summary.Results) == 0 {
		return nil, err
	}
	summary.sumUp(e.Contenders)
	return summary, errors.Join(err, e.saveSummary(summary))
}

func (e *Evaluation) findTasks(ctx context.Context, summary *Summary) (tasks []sound, err error) {
	progress := &progress{total: len(e.Tasks)}
	for _, t := range e.Tasks {
		found := finding{Skip: t.Skip}
		if t.Skip == "" {
			e.Emit(event.Status{Text: "examining " + shortID(t) + ", " + progress.next()})
			if found, err = e.examine(ctx, t); err != nil {
				return nil, fmt.Errorf("%s: %w", shortID(t), err)
			}
		}
		if progress.step(true); found.Skip != "" {
			summary.Skipped = append(summary.Skipped, Skipped{ID: t.ID, Title: title(t), Reason: found.Skip})
			continue
		}
		tasks = append(tasks, sound{t, found})
		summary.Found = append(summary.Found, Found{ID: t.ID, Title: title(t), Tests: found.Hidden})
		e.Emit(event.Progress{Text: fmt.Sprintf("task %s: %s (%s)", shortID(t), title(t), text.Count(len(found.Hidden), "hidden test"))})
	}
	e.Emit(event.Progress{Text: fmt.Sprintf("found %s, and skipped %d", text.Count(len(tasks), "task"), len(summary.Skipped))})
	return tasks, nil
}

// examine runs a task's tests before and after the real change, unless the folder has the finding.
func (e *Evaluation) examine(ctx context.Context, t task.Task) (finding, error) {
	j, err := e.openJudge(t)
	if err != nil {
		return finding{}, err
	}
	defer j.close()
	path := filepath.Join(e.Folder, "tasks", t.ID+".json")
	if saved, ok, err := readSaved[finding](path, j.key); ok || err != nil {
		return saved, err
	}
	found, err := j.find(ctx)
	if err != nil || found.Machine { // the user may mend the machine, and ask again
		return found, err
	}
	return found, save(path, j.key, found)
}

// tryTasks goes task by task, so that the contenders have the same tasks behind them wherever it stops. The oldest goes
// first, so that no cache holds anything of a later commit.
func (e *Evaluation) tryTasks(ctx context.Context, tasks []sound, summary *Summary) error {
	if len(tasks) > 0 && tasks[0].Commit != "" {
		slices.Reverse(tasks)
	}
	progress := &progress{total: len(tasks) * len(e.Contenders)}
	for _, t := range tasks {
		if err := e.tryTask(ctx, t, progress, summary); err != nil {
			return fmt.Errorf("%s: %w", shortID(t.Task), err)
		}
	}
	return nil
}

func (e *Evaluation) tryTask(ctx context.Context, t sound, progress *progress, summary *Summary) error {
	j, err := e.openJudge(t.Task)
	if err != nil {
		return err
	}
	defer j.close()
	for _, c := range e.Contenders {
		s, err := c.Settings(t.Repo)
		if err != nil {
			return err
		}
		s = forTask(s, t.Task)
		key, dir := keyOf(j.key, t.Request, e.Version, c.Agent, s), filepath.Join(e.Folder, folderName(c.Name), t.ID)
		result, saved, err := readSaved[Result](filepath.Join(dir, resultFile), key)
		if err == nil && !saved {
			e.Emit(event.Progress{Text: fmt.Sprintf("%s tries %s, %s", c.Name, shortID(t.Task), progress.next())})
			if result, err = e.try(ctx, t, c, s, j, dir); err == nil {
				err = save(filepath.Join(dir, resultFile), key, result)
			}
		}
		if err != nil {
			return err
		}
		progress.step(!saved)
		result.Folder = dir
		summary.Results = append(summary.Results, result)
		e.Emit(event.Progress{Text: fmt.Sprintf("%s on %s: %s", c.Name, shortID(t.Task), result.Sentence())})
	}
	return nil
}

// answer is what an agent made of a task: its files, and what it says of them.
type answer struct {
	tree    *gitops.Snapshot
	verdict string
}

// try has one contender work on a task, and judges what it leaves. An error is never the contender's fault.
func (e *Evaluation) try(ctx context.Context, t sound, c Contender, s settings.Settings, j *judge, dir string) (Result, error) {
	if err := errors.Join(os.RemoveAll(dir), os.MkdirAll(dir, 0o755)); err != nil {
		return Result{}, err
	}
	repo, remove, err := e.shadow(t.Repo, "agents")
	if err != nil {
		return Result{}, err
	}
	defer remove()
	base, err := repo.Snapshot(t.Base)
	if err != nil {
		return Result{}, err
	}
	meter, start := &meter{Server: c.Server}, time.Now()
	w := work{Attempt{Request: t.Request, Base: t.Base, Repo: repo, Settings: s, Server: meter, Emit: e.showWork}, t.Function, base, j, dir}
	var got answer
	switch c.Agent {
	case Pullwright:
		got, err = w.pullwright(ctx, c.Start)
	case Aider:
		got, err = w.aider(ctx, e.Confirm)
	default:
		got, err = w.draw(ctx, c.Agent == Redrawn)
	}
	if err := cmp.Or(ctx.Err(), meter.failure(), err); err != nil {
		return Result{}, err
	}
	result := Result{ID: t.ID, Title: title(t.Task), Contender: c.Name, Model: s.Model, Verdict: got.verdict, Usage: meter.total(), Seconds: run.Since(start)}
	changes, patch, err := difference(base, got.tree)
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, diffFile), []byte(patch), 0o644)
	}
	if err == nil {
		e.Emit(event.Status{Text: "running the hidden tests"})
		result.Lack, err = j.lack(ctx, t.finding, changes)
	}
	result.Solved = result.Lack == ""
	return result, err
}

// work is one attempt while an agent is at it. dir is the folder for what the attempt leaves.
type work struct {
	Attempt
	function *task.Function
	base     *gitops.Snapshot
	judge    *judge
	dir      string
}

// showWork passes on only what shows that the agent is alive.
func (e *Evaluation) showWork(happened event.Event) {
	switch happened := happened.(type) {
	case event.Working:
		e.Emit(event.Status{Text: happened.What, Model: happened.Model})
	case event.Streamed:
		e.Emit(happened)
	}
}

// shadow makes a repository that reads the objects of another and changes nothing in it. Those of one side share caches.
func (e *Evaluation) shadow(of *gitops.Repo, side string) (_ *gitops.Repo, remove func(), err error) {
	dir, err := os.MkdirTemp(e.scratch.Path, "repo-")
	if err != nil {
		return nil, nil, err
	}
	repo, err := of.Shadow(dir)
	if err != nil {
		return nil, nil, err
	}
	repo.KeepStateIn(filepath.Join(e.scratch.Path, side))
	return repo, func() { _, _ = repo.Close(), os.RemoveAll(dir) }, nil // the scratch folder goes in the end
}

// openChecker makes a sandboxed checkout whose dependencies are those of base.
func openChecker(repo *gitops.Repo, base *gitops.Snapshot, s settings.Settings, confirm func(string) bool) (*check.Checker, error) {
	s.Lint = settings.Off
	r := &run.Run{Repo: repo, Base: base, Record: &record.Record{}, Settings: s, Confirm: confirm, Emit: func(event.Event) {}}
	return check.Open(r)
}

// forTask returns the settings as a task needs them. Nobody is there to approve a plan.
func forTask(s settings.Settings, t task.Task) settings.Settings {
	if s.Approve = false; t.Function != nil {
		s.Test, s.Timeouts.Check = t.Function.Command, t.Function.Limit
	}
	return s
}

func shortID(t task.Task) string {
	if t.Commit != "" {
		return record.Short(t.ID)
	}
	return t.ID
}

func title(t task.Task) string {
	first, _, _ := strings.Cut(t.Request, "\n")
	return text.Line(first, 72)
}
