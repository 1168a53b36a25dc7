package web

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

	"github.com/pullwright/pullwright/bot/internal/web/live"
	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/pipeline"
)

const (
	waiting    record.Status = "waiting"
	unfinished record.Status = "unfinished"
)

var tabs = []string{"overview", "changes", "checks", "replies", "report"}

type runView struct {
	*record.Record
	situation
	Repo, Tab string
	Status    status
	Links     []forgeLink
	repo      *gitops.Repo
}

// withRun finds the run that a request names, and the commit of its record.
func (s *site) withRun(w http.ResponseWriter, r *http.Request, show func(name string, repo *gitops.Repo, id, commit string)) {
	folders := s.Repos()
	name, err := findRepo(folders, r.FormValue("repo"))
	if err != nil {
		fail(w, http.StatusNotFound, err)
		return
	}
	var commit string
	repo, err := gitops.Open(folders[name])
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
		show(name, repo, r.FormValue("id"), commit)
	}
}

func (s *site) run(w http.ResponseWriter, r *http.Request) {
	s.withRun(w, r, func(name string, repo *gitops.Repo, id, commit string) {
		v := &runView{Repo: name, Tab: tabs[max(slices.Index(tabs, r.FormValue("tab")), 0)], repo: repo}
		if l, err := s.list("run", name); err == nil {
			jobs, _ := s.jobs(r.Context()) // the list of runs says if the queue cannot be read
			l.attach(jobs)
			if i := slices.IndexFunc(l.Rows, func(r row) bool { return r.RunID == id }); i >= 0 {
				row := l.Rows[i]
				v.situation, v.Status = row.situation, row.status(row.outline, s.reason(l.folders[name], row.Commit))
			}
		}
		if unchanged(w, r, fmt.Sprint(commit, v.Tab, v.Status)) {
			return
		}
		var err error
		if v.Record, err = record.Load(repo, id); err != nil {
			fail(w, http.StatusInternalServerError, err)
			return
		}
		if v.Outcome != record.Running {
			v.Live = nil
		} else if v.Live != nil {
			v.Step = cmp.Or(v.Live.What, "working")
		}
		v.Status, v.Links = v.status(v.Record, reasonOf(v.Record, s.RepoFlag)), s.forgeLinks(v.Forge, v.Request.Issue)
		render(w, r, "run", v)
	})
}

// live is the one part of a run's view that changes with every token.
func (s *site) live(w http.ResponseWriter, r *http.Request) {
	s.withRun(w, r, func(_ string, repo *gitops.Repo, id, _ string) {
		render(w, r, "live", cmp.Or(live.Read(repo, id), &live.State{}))
	})
}

// taskStatus is ahead of the record, which learns of a task only with its first reply.
func taskStatus(id string, recorded record.Status, now *live.State) record.Status {
	switch {
	case now == nil && recorded == record.StatusRunning:
		return unfinished
	case now != nil && recorded == waiting && strings.HasPrefix(now.What, id+": "):
		return record.StatusRunning
	default:
		return recorded
	}
}

func (*runView) Tabs() []string { return tabs }

func (v *runView) LiveQuery() string { return url.Values{"repo": {v.Repo}, "id": {v.RunID}}.Encode() }

func (v *runView) Models() (models []string) {
	for _, call := range v.Calls {
		if !slices.Contains(models, call.Model) {
			models = append(models, call.Model)
		}
	}
	return models
}

type step struct {
	record.Task
	Status record.Status
	Result *record.Result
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
	record.Dimension
	Tone string
}

// Rubric is the latest critique's.
func (v *runView) Rubric() (scores []score) {
	for _, round := range slices.Backward(v.Stage1().Rounds) {
		if round.Critique == nil {
			continue
		}
		for _, name := range record.Dimensions {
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
