package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/ollama/ollama/api"
	"golang.org/x/sync/errgroup"

	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/bench/agent"
	"github.com/pullwright/pullwright/pipeline/internal/bench/judge"
	"github.com/pullwright/pullwright/pipeline/internal/bench/result"
	"github.com/pullwright/pullwright/pipeline/internal/bench/table"
	"github.com/pullwright/pullwright/pipeline/internal/bench/task"
)

// patience is how many attempts in a row may end without a result before the benchmark stops.
const patience = 3

type runner struct {
	agents []agent.Agent
	jobs   int

	mu             sync.Mutex
	progress       io.Writer
	unsaved, inRow int
}

// prepare finds what is amiss before any model time is spent.
func prepare(ctx context.Context, o options, j *judge.Judge, tasks []task.Task, progress io.Writer) (*runner, error) {
	server, err := o.address()
	if err != nil {
		return nil, err
	}
	folder, err := filepath.Abs(o.results)
	if err != nil {
		return nil, err
	}
	b := &agent.Bench{Setup: o.Setup, Server: server, Folder: result.Folder(folder), Judge: j, TimeLimit: o.timeLimit, Jobs: o.jobs}
	r := &runner{jobs: o.jobs, progress: progress}
	// In this order, redrawn comes after the agent that sets its budget.
	for _, name := range agentNames {
		if slices.Contains(o.agents, name) {
			a, err := newAgent(ctx, b, o, name)
			if err != nil {
				return nil, err
			}
			r.agents = append(r.agents, a)
		}
	}
	asking, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	if _, err := api.NewClient(server, http.DefaultClient).Show(asking, &api.ShowRequest{Model: o.Model}); err != nil {
		return nil, fmt.Errorf("cannot use %s at %s: %w; start Ollama and pull the model, or check --server and --model", o.Model, server.Host, err)
	}
	if err := tryToolchains(ctx, j, tasks); err != nil {
		return nil, err
	}
	if err := b.Folder.Claim(ctx, o.Setup); err != nil {
		return nil, err
	}
	for _, t := range tasks {
		if err := b.Folder.Enter(ctx, t.Info); err != nil {
			return nil, err
		}
	}
	return r, nil
}

func newAgent(ctx context.Context, b *agent.Bench, o options, name string) (agent.Agent, error) {
	switch name {
	case result.Aider:
		return b.Aider(ctx, o.aider)
	case result.Bare, result.Redrawn:
		return agent.Drawer{Bench: b, Kind: name, Style: o.style, BudgetFrom: o.budgetFrom, Ahead: o.ahead}, nil
	}
	return b.Pullwright(ctx, o.pullwright, name, o.label, o.sets)
}

// tryToolchains runs one reference for each test command, so that a missing tool is not saved as everyone's loss.
func tryToolchains(ctx context.Context, j *judge.Judge, tasks []task.Task) error {
	tried := map[string]bool{}
	for _, t := range tasks {
		if tried[t.Test] {
			continue
		}
		tried[t.Test] = true
		verdict, err := j.Hidden(ctx, t, t.Start.With(t.Solution))
		if err != nil {
			return err
		}
		if !verdict.Passed {
			return fmt.Errorf("the reference of %s fails `%s` here: install what it lacks, or raise --test-limit\n%s", t, t.Test, verdict.Output)
		}
	}
	return nil
}

// run goes task by task, so that the agents have the same tasks behind them wherever it stops.
func (r *runner) run(ctx context.Context, tasks []task.Task) error {
	group, working := errgroup.WithContext(ctx)
	group.SetLimit(r.jobs)
	for _, t := range tasks {
		group.Go(func() error { return r.attempt(working, t) })
	}
	err := group.Wait()
	if redrawn, ok := r.agents[len(r.agents)-1].(agent.Drawer); ok && redrawn.Kind == result.Redrawn && err == nil && r.unsaved == 0 {
		err = r.spendPools(ctx, redrawn, tasks)
	}
	if ctx.Err() != nil {
		err = errors.New("interrupted")
	} else if err == nil && r.unsaved > 0 {
		err = fmt.Errorf("%s gave no result", text.Count(r.unsaved, "attempt"))
	}
	if err != nil {
		return fmt.Errorf("%w; the same command continues from what is saved", err)
	}
	return nil
}

func (r *runner) attempt(ctx context.Context, t task.Task) error {
	for _, a := range r.agents {
		if err := ctx.Err(); err != nil {
			return err
		}
		got, err := a.Solve(ctx, t)
		if ctx.Err() == nil && !r.note(fmt.Sprint(t, " ", a.Name()), got, err) {
			return fmt.Errorf("%d attempts in a row gave no result", patience)
		}
	}
	return nil
}

// spendPools makes the draws that the table's pools pay for. It goes one at a time, as each decides on the next.
func (r *runner) spendPools(ctx context.Context, redrawn agent.Drawer, tasks []task.Task) error {
	ours := map[task.Info]task.Task{}
	for _, t := range tasks {
		ours[t.Info] = t
	}
	for ctx.Err() == nil {
		_, rows, err := redrawn.Folder.Read()
		if err != nil {
			return err
		}
		wants := table.Wants(rows, redrawn.BudgetFrom, redrawn.Variant())
		next := slices.IndexFunc(wants, func(w table.Want) bool { _, ok := ours[w.Task]; return ok })
		if next < 0 {
			return nil
		}
		t := ours[wants[next].Task]
		got, err := redrawn.Extend(ctx, t, wants[next].Draws)
		if err != nil {
			return fmt.Errorf("%s: %w", t, err)
		}
		r.note(fmt.Sprint(t, " ", result.PooledName(redrawn.Variant())), got, nil)
	}
	return ctx.Err()
}

// note prints how an attempt ended, and reports whether to go on.
func (r *runner) note(what string, got result.Result, err error) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if err != nil {
		fmt.Fprintf(r.progress, "%s: no result: %s\n", what, text.Clean(err.Error()))
		r.unsaved++
		r.inRow++
		return r.inRow < patience
	}
	r.inRow = 0
	fmt.Fprintf(r.progress, "%s: %s; %s, %d tokens, %.0f s\n", what, got.Verdict(), text.Count(got.Usage.Calls, "call"), got.Usage.Spent(), got.Seconds)
	return true
}
