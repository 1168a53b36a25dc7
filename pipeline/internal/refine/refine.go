// Package refine is the first half of stage 1: the refiner, the rules, the critic and the circuit breaker.
package refine

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/pullwright/pullwright/internal/audit"
	"github.com/pullwright/pullwright/internal/event"
	"github.com/pullwright/pullwright/internal/settings"
	"github.com/pullwright/pullwright/pipeline/internal/ask"
	"github.com/pullwright/pullwright/pipeline/internal/run"
	"github.com/pullwright/pullwright/pipeline/internal/wording"
)

type loop struct {
	run    *run.Run
	asker  *ask.Asker
	pass   *audit.Planning
	limits settings.Critic
}

// Advance goes on from the record until the latest pass has a refinement or is quarantined.
func Advance(ctx context.Context, r *run.Run, asker *ask.Asker) error {
	l := &loop{run: r, asker: asker, pass: r.Record.Stage1(), limits: r.Settings.Critic}
	for l.pass.Refinement == nil && l.pass.Breaker.State != audit.Quarantined {
		step := l.nextRound
		if l.pass.Breaker.State == audit.Tripped {
			step = l.nextFallback
		}
		before := l.pass.Breaker.State
		if err := step(ctx); err != nil {
			return err
		}
		if l.pass.Breaker.State != before {
			r.Emit(event.BreakerMoved{Breaker: l.pass.Breaker})
		}
		if err := r.Save("Refine"); err != nil {
			return err
		}
	}
	return nil
}

func (l *loop) key(role settings.Role) string {
	return fmt.Sprintf("%s/pass%d/round%d", role, len(l.run.Record.Planning), len(l.pass.Rounds)+1)
}

func (l *loop) nextRound(ctx context.Context) error {
	if len(l.pass.Rounds) == 0 && l.vague() {
		l.pass.Breaker.TripReason = audit.VagueRequest
		l.quarantine()
		return nil
	}
	start := time.Now()
	candidate, model, err := l.draft(ctx, false)
	if err != nil {
		return err
	}
	round := &audit.Round{Source: string(settings.RoleRefiner), Model: model, Candidate: candidate}
	if err := l.judge(ctx, round, start); err != nil {
		return err
	}
	if passes(round, l.limits) {
		l.accept(round)
	} else if reason := tripReason(l.pass.Rounds, l.limits); reason != "" {
		l.pass.Breaker.State, l.pass.Breaker.TripReason = audit.Tripped, reason
	}
	return nil
}

func (l *loop) vague() bool {
	record := l.run.Record
	said := record.Request.Text
	for _, pass := range record.Planning {
		said += "\n" + pass.Note
	}
	return !wording.AboutFailingTests(said) && wording.Vague(said, len(record.Context.Located) > 0)
}

// judge applies the rules, then the critic, and adds the round. The refiner's repeat of an earlier
// candidate is not scored again: a weak critic would sooner or later pass it by chance.
func (l *loop) judge(ctx context.Context, round *audit.Round, start time.Time) (err error) {
	round.Number = len(l.pass.Rounds) + 1
	round.Violations = violations(round.Candidate, l.run.Words(), l.limits.ObjectiveWords)
	if round.Source == string(settings.RoleRefiner) {
		round.Repeats = 1 + slices.IndexFunc(l.pass.Rounds, func(earlier *audit.Round) bool { return same(earlier.Candidate, round.Candidate) })
	}
	if len(round.Violations) == 0 && round.Repeats == 0 {
		if round.Critique, err = l.criticise(ctx, round.Candidate); err != nil {
			return err
		}
		if scores := scoresOf(l.pass.Rounds); len(scores) > 0 {
			round.Change = round.Critique.Score - scores[len(scores)-1]
		}
	}
	round.At, round.Seconds = run.Now(), run.Since(start)
	l.pass.Rounds = append(l.pass.Rounds, round)
	l.run.Emit(event.Judged{Round: round})
	return nil
}

// nextFallback tries the first fallback that has not had its turn.
func (l *loop) nextFallback(ctx context.Context) error {
	start, last := time.Now(), l.pass.Rounds[len(l.pass.Rounds)-1].Source
	winner := best(l.pass.Rounds).Candidate
	round := &audit.Round{Source: audit.FallbackPatch, Candidate: l.patched(winner)}
	switch {
	case last == string(settings.RoleRefiner) && !same(round.Candidate, winner):
	case last != audit.FallbackEscalation && l.run.Settings.Models.Escalation != "":
		l.run.Escalate("refinement", settings.RoleRefiner, l.pass.Breaker.TripReason)
		candidate, model, err := l.draft(ctx, true)
		if err != nil {
			return err
		}
		round = &audit.Round{Source: audit.FallbackEscalation, Model: model, Candidate: candidate}
	default:
		l.quarantine()
		return nil
	}
	if err := l.judge(ctx, round, start); err != nil {
		return err
	}
	if round.Critique != nil && round.Critique.Score >= l.limits.RecoverScore {
		l.accept(round)
		breaker := &l.pass.Breaker
		breaker.State, breaker.Fallback, breaker.Unresolved = audit.Recovered, round.Source, objections(round, l.limits)
	}
	return nil
}

func (l *loop) patched(c audit.Refinement) audit.Refinement {
	return patch(c, l.run.Record.Request.Title, l.run.Words(), l.limits.ObjectiveWords)
}

func (l *loop) accept(round *audit.Round) {
	l.pass.Refinement, l.pass.Breaker.FinalScore = &round.Candidate, round.Critique.Score
}

func (l *loop) quarantine() {
	breaker := &l.pass.Breaker
	breaker.State, breaker.Fallback = audit.Quarantined, audit.FallbackQuarantine
	breaker.FinalScore = slices.Max(append(scoresOf(l.pass.Rounds), 0))
	breaker.Unresolved = critiques(l.pass.Rounds, l.limits)
	l.pass.Questions = questions(l.run.Record.Planning, l.limits)
}
