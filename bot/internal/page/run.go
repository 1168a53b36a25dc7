package page

import (
	"cmp"
	"errors"
	"fmt"
	"html/template"
	"io/fs"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/bot/internal/page/live"
	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/audit"
	"github.com/pullwright/pullwright/pipeline"
)

const (
	waiting    audit.Status = "waiting"
	unfinished audit.Status = "unfinished"
)

var tabs = []string{"overview", "changes", "checks", "replies", "report"}

type runView struct {
	*audit.Record
	Repo, Tab string
	Live      *live.State
	repo      *gitops.Repo
}

// withRun finds the run that a request names, and the commit of its record.
func (s *site) withRun(w http.ResponseWriter, r *http.Request, show func(repo *gitops.Repo, id, commit string)) {
	folder := s.Repos()[r.FormValue("repo")]
	if folder == "" {
		fail(w, http.StatusNotFound, errNoRepo(r.FormValue("repo")))
		return
	}
	var commit string
	repo, err := gitops.Open(folder)
	if err == nil {
		defer repo.Close()
		commit, _, err = repo.LoadRun(r.FormValue("id"))
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		fail(w, http.StatusNotFound, err)
	case err != nil:
		fail(w, http.StatusInternalServerError, err)
	default:
		show(repo, r.FormValue("id"), commit)
	}
}

func (s *site) run(w http.ResponseWriter, r *http.Request) {
	s.withRun(w, r, func(repo *gitops.Repo, id, commit string) {
		v := &runView{Repo: r.FormValue("repo"), Tab: tabs[max(slices.Index(tabs, r.FormValue("tab")), 0)], Live: live.Read(repo, id), repo: repo}
		madeOf := commit + v.Tab
		if v.Live != nil {
			madeOf += ": " + v.Live.What
		}
		if unchanged(w, r, madeOf) {
			return
		}
		var err error
		if v.Record, err = pipeline.Load(repo, id); err != nil {
			fail(w, http.StatusInternalServerError, err)
			return
		}
		if v.Outcome != audit.Running {
			v.Live = nil
		}
		render(w, r, "run", v)
	})
}

// live is the one part of a run's view that changes with every token.
func (s *site) live(w http.ResponseWriter, r *http.Request) {
	s.withRun(w, r, func(repo *gitops.Repo, id, _ string) {
		render(w, r, "live", cmp.Or(live.Read(repo, id), &live.State{}))
	})
}

// taskStatus is ahead of the record, which learns of a task only with its first reply.
func taskStatus(id string, recorded audit.Status, now *live.State) audit.Status {
	switch {
	case now == nil && recorded == audit.StatusRunning:
		return unfinished
	case now != nil && recorded == waiting && strings.HasPrefix(now.What, id+": "):
		return audit.StatusRunning
	default:
		return recorded
	}
}

func (*runView) Tabs() []string { return tabs }

func (v *runView) LiveQuery() string { return url.Values{"repo": {v.Repo}, "id": {v.RunID}}.Encode() }

func (v *runView) State() string {
	if v.Live != nil {
		return "Running"
	}
	headline, _ := v.Summary()
	return headline
}

func (v *runView) Detail() string {
	switch _, detail := v.Summary(); {
	case v.Live != nil:
		return ""
	case v.Outcome == audit.Running:
		return "No process on this machine is advancing this run: it was killed, or it goes on elsewhere."
	default:
		return detail
	}
}

func (v *runView) Models() (models []string) {
	for _, call := range v.Calls {
		if !slices.Contains(models, call.Model) {
			models = append(models, call.Model)
		}
	}
	return models
}

func (v *runView) LastCall() *audit.Call {
	if len(v.Calls) == 0 {
		return nil
	}
	return &v.Calls[len(v.Calls)-1]
}

type step struct {
	audit.Task
	Status audit.Status
	Result *audit.Result
}

func (v *runView) Steps() (steps []step) {
	for _, task := range v.Tasks() {
		s := step{Task: task, Status: waiting, Result: v.Result(task.ID)}
		if s.Result != nil {
			s.Status = s.Result.Status
		}
		s.Status = taskStatus(task.ID, s.Status, v.Live)
		steps = append(steps, s)
	}
	return steps
}

func (v *runView) Graph() *graph { return layOut(v.Steps()) }

type score struct {
	Name string
	audit.Dimension
	Tone string
}

// Rubric is the latest critique's.
func (v *runView) Rubric() (scores []score) {
	for _, round := range slices.Backward(v.Stage1().Rounds) {
		if round.Critique == nil {
			continue
		}
		for _, name := range audit.Dimensions {
			dimension := round.Critique.Rubric[name]
			scores = append(scores, score{name, dimension, v.ScoreTone(dimension.Score)})
		}
		break
	}
	return scores
}

func (v *runView) ScoreTone(score int) string {
	switch {
	case score >= v.Settings.Critic.PassScore:
		return "good"
	case score >= v.Settings.Critic.MinDimension:
		return "warn"
	default:
		return "bad"
	}
}

type change struct {
	Patch, Problem string
}

// Change is the net diff.
func (v *runView) Change() change {
	patch, err := v.patch()
	if err != nil {
		return change{Problem: fmt.Sprintf("The diff cannot be read: %v", err)}
	}
	return change{Patch: patch}
}

func (v *runView) patch() (string, error) {
	if v.Head == "" {
		return "", nil
	}
	base, err := v.repo.Snapshot(v.Base)
	if err != nil {
		return "", err
	}
	head, err := v.repo.Snapshot(v.Head)
	if err != nil {
		return "", err
	}
	diffs, err := base.Diff(head)
	var patch strings.Builder
	for _, diff := range diffs {
		patch.WriteString(diff.Patch)
	}
	return patch.String(), err
}

func (v *runView) Report() (template.HTML, error) {
	return markdown(pipeline.Report(v.Record), v.Graph())
}
