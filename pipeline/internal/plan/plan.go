// Package plan is the second half of stage 1: the planner, and the code that checks and completes its graph.
package plan

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/event"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/pipeline/internal/ask"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
	"github.com/pullwright/pullwright/pipeline/internal/run"
	"github.com/pullwright/pullwright/pipeline/internal/skill"
	"github.com/pullwright/pullwright/pipeline/internal/view"
	"github.com/pullwright/pullwright/skills"
)

// fallbackFiles is how many located files the one-task plan takes when the request names none.
const fallbackFiles = 3

// planner plans one request on the branch's head.
type planner struct {
	run    *run.Run
	asker  *ask.Asker
	tree   *gitops.Snapshot
	reader view.Reader
	// request is people's words, and revision is set if they ask to change the run's own work.
	request  string
	revision bool
	query    view.Query
	located  []string
	// spelled are the files, other than existing tests, whose paths the request writes out.
	spelled []string
	offers  []record.Offer
	// guides are the user's skills for the planner itself.
	guides []skills.Skill
	small  bool

	// talk is the conversation so far, and looks what the model has asked to see in it.
	talk  ask.Question
	looks []record.Look
}

// blocked ends planning with a question for a person.
type blocked struct{ reason, question string }

func (b *blocked) Error() string { return b.reason }

// Advance gives the latest pass a plan or questions, unless it has either.
func Advance(ctx context.Context, r *run.Run, asker *ask.Asker, index *view.Index) error {
	pass := r.Record.Stage1()
	if pass.Plan != nil || pass.Asks() {
		return nil
	}
	p, err := newPlanner(r, asker, index, r.Words())
	if err != nil {
		return err
	}
	plan, err := p.negotiate(ctx, fmt.Sprintf("planner/pass%d", len(r.Record.Planning)))
	if err == nil {
		p.settleLibraries(filesOf(plan.Tasks))
		err = p.checkAddable()
	}
	if stop, ok := errors.AsType[*blocked](err); ok {
		pass.Blocked, pass.Questions = stop.reason, []string{stop.question}
		return r.Save("Plan")
	} else if err != nil {
		return err
	}
	p.complete(plan)
	pass.Plan = plan
	r.Emit(event.Planned{Plan: plan})
	return r.Save("Plan")
}

func newPlanner(r *run.Run, asker *ask.Asker, index *view.Index, request string) (*planner, error) {
	tree, err := r.Repo.Snapshot(r.Record.Tip())
	if err != nil {
		return nil, err
	}
	p := &planner{
		run: r, asker: asker, tree: tree, reader: view.NewReader(index, tree),
		request: request, query: view.NewQuery(request), located: r.Record.Context.Paths(),
	}
	p.spelled = p.spelledFiles()
	return p, nil
}

func (p *planner) exists(file string) bool {
	_, ok := p.tree.Stat(file)
	return ok
}

// negotiate sends a plan's faults back by name, and falls back to one task if they stay.
func (p *planner) negotiate(ctx context.Context, key string) (_ *record.Plan, err error) {
	if p.offers, err = p.shortlist(); err != nil {
		return nil, err
	}
	if rec := p.run.Record; rec.Stage1().Direct && len(rec.Results) == 0 && p.onlyFile() != "" {
		return &record.Plan{Tasks: []record.Task{p.oneTask([]string{p.onlyFile()})}}, nil
	}
	p.guides = p.planningSkills()
	p.talk.Skills = append(p.asker.Skill(skill.Planner), p.guides...)
	var rejected [][]string
	var previous *record.Plan
	doubted := false
	for left := p.run.Settings.Limits.PlanAttempts; left > 0; left-- {
		plan, err := p.propose(ctx, fmt.Sprintf("%s/attempt%d", key, len(rejected)+1), rejected)
		if errors.Is(err, ask.ErrUnusable) {
			rejected = append(rejected, []string{err.Error()})
			break
		} else if err != nil {
			return nil, err
		}
		if previous != nil && len(plan.MustPass) == 0 { // it was asked to mend the tasks, and forgot the rest
			plan.MustPass = previous.MustPass
		}
		if err := p.checkProtected(plan, previous); err != nil {
			return nil, err
		}
		faults := p.faults(plan.Tasks)
		if len(faults) == 0 && !doubted && left > 1 {
			faults, doubted = p.doubts(plan.Tasks), true
		}
		if len(faults) == 0 {
			plan.Tasks, _ = order(plan.Tasks)
			plan.Rejected, plan.Looks = rejected, p.looks
			return plan, nil
		}
		previous, rejected = plan, append(rejected, faults)
	}
	return p.fallback(previous, rejected)
}

// fallback is the whole request as one task, on the files that it spells out or else on the located ones. With neither,
// the coder names the files.
func (p *planner) fallback(last *record.Plan, rejected [][]string) (*record.Plan, error) {
	if err := p.checkProtected(nil, last); err != nil {
		return nil, err
	}
	forbidden := func(file string) bool { return p.run.CheckPath(p.run.Base, file) != nil }
	files := slices.DeleteFunc(slices.Clone(p.spelled), forbidden)
	if len(files) == 0 {
		files = slices.DeleteFunc(slices.Clone(p.located), func(file string) bool { return lang.IsTest(file) || p.faint(file) || forbidden(file) })
		files = files[:min(len(files), fallbackFiles)]
	}
	plan := &record.Plan{Tasks: []record.Task{p.oneTask(files)}, Rejected: rejected, Fallback: true, Looks: p.looks}
	if last != nil {
		plan.MustPass, plan.Design, plan.Entry = last.MustPass, last.Design, last.Entry
	}
	return plan, nil
}

func (p *planner) oneTask(files []string) record.Task {
	task := record.Task{ID: "t1", Title: p.run.Record.Request.Title, Description: "Do the whole request.", Files: files}
	for _, offer := range p.offers { // code runs only where a planner asked for it
		if len(offer.Languages) > 0 && len(files) > 0 && skill.Fits(offer.Languages, files) && !offer.Code && len(task.Skills) < taskSkills {
			task.Skills = append(task.Skills, offer.ID)
		}
	}
	return task
}

// Again begins a new pass if a task of the latest plan has stopped, and reports whether it did. The first time, that pass
// plans the rest of the work. After that it asks a person.
func Again(r *run.Run) (began bool, err error) {
	rec, pass := r.Record, r.Record.Stage1()
	results := rec.CurrentResults()
	at := slices.IndexFunc(results, func(result *record.Result) bool { return result.Status == record.StatusStopped })
	if at < 0 {
		return false, nil
	}
	next := &record.Planning{Refinement: pass.Refinement, Breaker: pass.Breaker, Direct: pass.Direct}
	reason := strings.TrimRight(results[at].Reason, ".")
	if len(rec.Plans()) > 1 {
		next.Blocked = "The model cannot do the work, though it was planned again. What was committed is kept."
		next.Questions = []string{fmt.Sprintf("Task %s stopped, as %s. What should it do?", results[at].TaskID, reason)}
	}
	pass.Stopped = results[at].TaskID + ": " + reason
	rec.Planning, rec.Context = append(rec.Planning, next), nil
	return true, r.Save("Plan again")
}

// Revision gives files and an approach to the latest revision's tasks that came without files.
func Revision(ctx context.Context, r *run.Run, asker *ask.Asker, index *view.Index) error {
	if len(r.Record.Revisions) == 0 {
		return nil
	}
	round := r.Record.Revisions[len(r.Record.Revisions)-1]
	for i, task := range round.Tasks {
		if task.Kind != record.KindRevision || len(task.Files) > 0 || r.Record.Result(task.ID) != nil {
			continue
		}
		p, err := newPlanner(r, asker, index, task.Description)
		if err != nil {
			return err
		}
		p.revision = true
		plan, err := p.negotiate(ctx, "planner/"+task.ID)
		if stop, ok := errors.AsType[*blocked](err); ok {
			result := &record.Result{TaskID: task.ID, Status: record.StatusFailed, Reason: stop.reason, From: r.Record.Tip()}
			r.Record.Results = append(r.Record.Results, result)
			r.Emit(event.TaskEnded{Result: result})
		} else if err != nil {
			return err
		} else {
			round.Tasks[i], round.Looks = p.joined(task, plan), append(round.Looks, p.looks...)
			r.Emit(event.Planned{Plan: &record.Plan{Tasks: round.Tasks[i : i+1]}})
		}
		if err := r.Save("Plan " + task.ID); err != nil {
			return err
		}
	}
	return nil
}

// joined gives a revision's task all that a plan has, so that one request stays one task.
func (p *planner) joined(task record.Task, plan *record.Plan) record.Task {
	for _, planned := range plan.Tasks {
		task.Files, task.Skills = appendNew(task.Files, planned.Files...), appendNew(task.Skills, planned.Skills...)
		if !plan.Fallback {
			task.Approach = strings.TrimSpace(task.Approach + "\n" + planned.Description)
		}
	}
	task.Skills = p.fitting(task)
	return task
}

func appendNew(items []string, more ...string) []string {
	for _, item := range more {
		if !slices.Contains(items, item) {
			items = append(items, item)
		}
	}
	return items
}
