// Package agent sets the agents to work on a task, each behind a meter of its own, and has their code judged.
package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/pullwright/pullwright/pipeline/internal/bench/judge"
	"github.com/pullwright/pullwright/pipeline/internal/bench/meter"
	"github.com/pullwright/pullwright/pipeline/internal/bench/result"
	"github.com/pullwright/pullwright/pipeline/internal/bench/task"
)

// Bench is what all agents share.
type Bench struct {
	result.Setup
	Server    *url.URL
	Folder    result.Folder
	Judge     *judge.Judge
	TimeLimit time.Duration // for one agent on one task
	Jobs      int
}

// Agent gives its result for a task: the saved one, or else a new one, which it saves.
// After an error nothing is saved, as the fault is not the agent's.
type Agent interface {
	Name() string
	Solve(ctx context.Context, t task.Task) (result.Result, error)
}

// program is an agent that works in a repository.
type program struct {
	*Bench
	name, kind, version string
	work                func(ctx context.Context, t task.Task, dir, proxy string) (answer, error)
}

// answer is what a program left. An empty commit is no code.
type answer struct {
	first, final string // commits
	outcome      string
	claimed      bool
	stage1       func([]meter.Call) meter.Usage
}

func (p *program) Name() string { return p.name }

func (p *program) Solve(ctx context.Context, t task.Task) (result.Result, error) {
	unlock, err := p.Folder.Lock(ctx, t.Info, p.name)
	if err != nil {
		return result.Result{}, err
	}
	defer unlock()
	if saved, found, err := p.Folder.Result(t.Info, p.name); found || err != nil {
		return saved, err
	}
	r, dir := result.Result{Agent: p.name, Kind: p.kind, AgentVersion: p.version, Jobs: p.Jobs}, p.Folder.Path(t.Info, p.name)
	if err := os.RemoveAll(dir); err != nil {
		return r, err
	}
	if err := createRepository(ctx, dir, t.Start); err != nil {
		return r, err
	}
	var got answer
	ran, err := p.metered(ctx, dir, p.TimeLimit, func(ctx context.Context, proxy *meter.Proxy) (err error) {
		got, err = p.work(ctx, t, dir, proxy.URL)
		return err
	})
	if err != nil {
		return r, err
	}
	r.Usage, r.Seconds, r.TimedOut, r.Outcome, r.Claimed = meter.Total(ran.calls), ran.seconds, ran.timedOut, got.outcome, got.claimed
	if got.stage1 != nil {
		r.Stage1 = got.stage1(ran.calls)
	}
	final, err := p.verdict(ctx, t, dir, got.final)
	first := final
	if err == nil && got.first != got.final {
		first, err = p.verdict(ctx, t, dir, got.first)
	}
	if err != nil {
		return r, err
	}
	r.Solved, r.SolvedFirst, r.Output = final.Passed, first.Passed, final.Output
	return r, p.Folder.Save(t.Info, r)
}

func (p *program) verdict(ctx context.Context, t task.Task, dir, commit string) (judge.Verdict, error) {
	if commit == "" {
		return judge.Verdict{}, nil
	}
	code, err := sourcesAt(dir, commit)
	if err != nil {
		return judge.Verdict{}, err
	}
	return p.Judge.Hidden(ctx, t, code)
}

type measured struct {
	calls    []meter.Call
	seconds  float64
	timedOut bool
}

var errTimeLimit = errors.New("the time limit is reached")

// metered runs work behind a new proxy, until the limit or the server's first failure.
func (b *Bench) metered(ctx context.Context, dir string, limit time.Duration, work func(context.Context, *meter.Proxy) error) (measured, error) {
	limited, cancel := context.WithTimeoutCause(ctx, limit, errTimeLimit)
	defer cancel()
	working, fail := context.WithCancelCause(limited)
	defer fail(nil)
	proxy, err := meter.Start(b.Server, b.Limits, filepath.Join(dir, "transcript.jsonl"), func(err error) {
		fail(fmt.Errorf("the model server failed: %w", err))
	})
	if err != nil {
		return measured{}, err
	}
	start := time.Now()
	err = work(working, proxy)
	ran := measured{seconds: time.Since(start).Seconds(), calls: proxy.Close()}
	cause := context.Cause(working)
	if errors.Is(cause, errTimeLimit) {
		ran.timedOut = err != nil
		return ran, ctx.Err()
	}
	return ran, cmp.Or(cause, err)
}
