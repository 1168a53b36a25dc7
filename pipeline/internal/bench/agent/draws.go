package agent

import (
	"context"
	"fmt"
	"maps"
	"math"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/ollama/ollama/api"

	"github.com/pullwright/pullwright/pipeline/internal/bench/meter"
	"github.com/pullwright/pullwright/pipeline/internal/bench/result"
	"github.com/pullwright/pullwright/pipeline/internal/bench/task"
)

// drawsVersion changes whenever the prompts or the reading of replies do.
const drawsVersion = "prompts 2"

const firstTemperature, redrawTemperature = 0.2, 0.8

// Drawer is the model with no tool around it.
type Drawer struct {
	*Bench
	Kind       string // result.Bare or result.Redrawn
	Style      Style
	BudgetFrom string // the agent whose tokens Redrawn may spend
	Ahead      int    // tokens to draw even if that agent spent fewer, or has not run
}

// Name tells the ways of asking apart.
func (d Drawer) Name() string { return result.Named(d.Kind, d.Style.variant()) }

// Solve draws as far as the budget asks, and saves each draw.
func (d Drawer) Solve(ctx context.Context, t task.Task) (result.Result, error) {
	budget, err := d.budget(t)
	if err != nil {
		return result.Result{}, err
	}
	draws, err := d.drawUntil(ctx, t, func(draws result.Draws) bool {
		_, complete := draws.Within(d.Kind, budget)
		return complete
	})
	r, _ := draws.Within(d.Kind, budget)
	return r, err
}

// Variant names the draws that d adds to.
func (d Drawer) Variant() string { return d.Style.variant() }

// Extend draws until the task has n draws, and returns the result of them all.
func (d Drawer) Extend(ctx context.Context, t task.Task, n int) (result.Result, error) {
	draws, err := d.drawUntil(ctx, t, func(draws result.Draws) bool { return len(draws.Draws) >= n })
	r, _ := draws.Within(d.Kind, math.MaxInt)
	return r, err
}

func (d Drawer) drawUntil(ctx context.Context, t task.Task, enough func(result.Draws) bool) (result.Draws, error) {
	variant := d.Style.variant()
	unlock, err := d.Folder.Lock(ctx, t.Info, result.DrawsName(variant))
	if err != nil {
		return result.Draws{}, err
	}
	defer unlock()
	draws, err := d.Folder.Draws(t.Info, variant)
	if err == nil && len(draws.Draws) > 0 && draws.AgentVersion != drawsVersion {
		err = fmt.Errorf("the saved draws are from %q, and this build has %q: choose another --results folder", draws.AgentVersion, drawsVersion)
	}
	for draws.AgentVersion = drawsVersion; err == nil && !enough(draws); {
		r, _ := draws.Within(d.Kind, math.MaxInt)
		var draw result.Draw
		if draw, err = d.draw(ctx, t, draws.Draws, d.TimeLimit-time.Duration(r.Seconds*float64(time.Second))); err == nil {
			draws.Draws = append(draws.Draws, draw)
			err = d.Folder.SaveDraws(t.Info, draws)
		}
	}
	return draws, err
}

func (d Drawer) budget(t task.Task) (int, error) {
	if d.Kind == result.Bare {
		return 0, nil
	}
	other, found, err := d.Folder.Result(t.Info, d.BudgetFrom)
	if err == nil && !found && d.Ahead == 0 {
		err = fmt.Errorf("it has no budget: run %s on this task first, or give --draw-ahead TOKENS", d.BudgetFrom)
	}
	return max(other.Usage.Spent(), d.Ahead), err
}

func (d Drawer) draw(ctx context.Context, t task.Task, earlier []result.Draw, limit time.Duration) (result.Draw, error) {
	draw, dir := result.Draw{Seed: len(earlier) + 1, Jobs: d.Jobs}, d.Folder.Path(t.Info, result.DrawsName(d.Style.variant()))
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return draw, err
	}
	q, reply := d.Style.question(t), ""
	ran, err := d.metered(ctx, dir, limit, func(ctx context.Context, proxy *meter.Proxy) (err error) {
		temperature := firstTemperature
		if len(earlier) > 0 {
			// A draw costs the same whether it follows the last one at once or a day later.
			proxy.Seen(q.messages())
			temperature = redrawTemperature
		}
		reply, err = d.ask(ctx, proxy.URL, q, map[string]any{"temperature": temperature, "seed": draw.Seed})
		return err
	})
	draw.Usage, draw.Seconds, draw.TimedOut = meter.Total(ran.calls), ran.seconds, ran.timedOut
	if err != nil || draw.TimedOut {
		return draw, err
	}
	draw.Code = q.read(reply)
	for _, other := range earlier {
		if maps.Equal(other.Code, draw.Code) {
			draw.Visible, draw.Hidden = other.Visible, other.Hidden
			return draw, nil
		}
	}
	code, start := t.Start.With(draw.Code), time.Now()
	verdict, err := d.Judge.Visible(ctx, t, code)
	draw.Visible, draw.Seconds = verdict.Passed, draw.Seconds+time.Since(start).Seconds()
	if err == nil && !maps.Equal(t.Start, t.Start.With(t.Hidden)) {
		verdict, err = d.Judge.Hidden(ctx, t, code)
	}
	draw.Hidden = verdict.Passed
	return draw, err
}

func (d Drawer) ask(ctx context.Context, proxy string, q question, options map[string]any) (string, error) {
	address, err := url.Parse(proxy)
	if err != nil {
		return "", err
	}
	if len(q.stop) > 0 {
		options["stop"] = q.stop
	}
	request := &api.ChatRequest{Model: d.Model, Options: options, Truncate: new(false), Think: &api.ThinkValue{Value: false}}
	for _, m := range q.messages() {
		request.Messages = append(request.Messages, api.Message{Role: m.Role, Content: m.Content})
	}
	var reply strings.Builder
	err = api.NewClient(address, http.DefaultClient).Chat(ctx, request, func(chunk api.ChatResponse) error {
		reply.WriteString(chunk.Message.Content)
		return nil
	})
	if err != nil && !meter.Repeating(err.Error()) {
		return "", err
	}
	return reply.String(), ctx.Err()
}
