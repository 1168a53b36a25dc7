// Package refine is the first half of stage 1: the refiner, the rules, the critic and the circuit breaker.
package refine

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/pullwright/pullwright/internal/event"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/settings"
	"github.com/pullwright/pullwright/pipeline/internal/ask"
	"github.com/pullwright/pullwright/pipeline/internal/run"
)

type loop struct {
	run    *run.Run
	asker  *ask.Asker
	pass   *record.Planning
	limits settings.Critic
}

// Advance goes on from the record until the latest pass has a refinement or is quarantined.
func Advance(ctx context.Context, r *run.Run, asker *ask.Asker) error {
	l := &loop{run: r, asker: asker, pass: r.Record.Stage1(), limits: r.Settings.Critic}
	for l.pass.Refinement == nil && l.pass.Breaker.State != record.Quarantined {
		step := l.nextRound
		if l.pass.Breaker.State == record.Tripped {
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
	if len(l.pass.Rounds) == 0 && l.sendBack() {
		return nil
	}
	start := time.Now()
	candidate, model, err := l.draft(ctx, false)
	if err != nil {
		return err
	}
	round := &record.Round{Source: string(settings.RoleRefiner), Model: model, Candidate: candidate}
	if err := l.judge(ctx, round, start); err != nil {
		return err
	}
	if passes(round, l.limits) {
		l.accept(round)
	} else if reason := tripReason(l.pass.Rounds, l.limits); reason != "" {
		l.pass.Breaker.State, l.pass.Breaker.TripReason = record.Tripped, reason
	}
	return nil
}

// sendBack quarantines a request that gives nothing to go on, and reports whether it did.
func (l *loop) sendBack() bool {
	vague, gist := l.run.Vague()
	if !vague {
		return false
	}
	l.pass.Breaker.TripReason = record.VagueRequest
	l.quarantine()
	first := "The form's fields are empty, and pictures are not read. What is wrong or missing, in words?"
	if gist.Pictures {
		first = "Pictures are not read. What do they show? Paste any message or code in them as text."
	}
	if (gist.Pictures || gist.Unfilled) && !slices.Contains(l.pass.Questions, first) {
		l.pass.Questions = slices.Insert(l.pass.Questions[:min(len(l.pass.Questions), l.limits.Questions-1)], 0, first)
	}
	return true
}

// judge applies the rules, then the critic, and adds the round. The refiner's repeat of an earlier
// candidate is not scored again: a weak critic would sooner or later pass it by chance.
func (l *loop) judge(ctx context.Context, round *record.Round, start time.Time) (err error) {
	round.Number = len(l.pass.Rounds) + 1
	round.Violations = violations(round.Candidate, l.run.Words(), l.limits.ObjectiveWords)
	if round.Source == string(settings.RoleRefiner) {
		round.Repeats = 1 + slices.IndexFunc(l.pass.Rounds, func(earlier *record.Round) bool { return same(earlier.Candidate, round.Candidate) })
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
	winner := best(l.pass.Rounds)
	round := &record.Round{Source: record.FallbackPatch, Candidate: l.patched(winner.Candidate)}
	switch {
	case last == string(settings.RoleRefiner) && same(round.Candidate, winner.Candidate):
		l.relax()
		return nil
	case last == string(settings.RoleRefiner):
	case last != record.FallbackEscalation && l.run.Settings.Models.Escalation != "":
		l.run.Escalate("refinement", settings.RoleRefiner, l.pass.Breaker.TripReason)
		candidate, model, err := l.draft(ctx, true)
		if err != nil {
			return err
		}
		round = &record.Round{Source: record.FallbackEscalation, Model: model, Candidate: candidate}
	default:
		l.quarantine()
		return nil
	}
	if err := l.judge(ctx, round, start); err != nil {
		return err
	}
	if round.Critique != nil && round.Critique.Score >= l.limits.RecoverScore {
		l.recover(round, round.Source)
	}
	return nil
}

// relax is the first fallback where there is nothing to patch. The best statement keeps its score, and is held to the
// lower bar. A dimension under the minimum says that work cannot start, so that bar stays.
func (l *loop) relax() {
	lower := l.limits
	lower.PassScore = lower.RecoverScore
	winner := best(l.pass.Rounds)
	if good := slices.DeleteFunc(slices.Clone(l.pass.Rounds), func(r *record.Round) bool { return !passes(r, lower) }); len(good) > 0 {
		winner = best(good)
	}
	round := &record.Round{Number: len(l.pass.Rounds) + 1, Source: record.FallbackPatch, Candidate: winner.Candidate, Repeats: winner.Number, At: run.Now()}
	l.pass.Rounds = append(l.pass.Rounds, round)
	l.run.Emit(event.Judged{Round: round})
	if passes(winner, lower) {
		l.recover(winner, record.FallbackPatch)
	}
}

// recover goes on with a statement that did not pass, and keeps what the critic still holds against it.
func (l *loop) recover(round *record.Round, fallback string) {
	l.accept(round)
	breaker := &l.pass.Breaker
	breaker.State, breaker.Fallback, breaker.Unresolved = record.Recovered, fallback, objections(round, l.limits)
}

func (l *loop) patched(c record.Refinement) record.Refinement {
	return patch(c, l.run.Record.Request.Title, l.run.Words(), l.limits.ObjectiveWords)
}

func (l *loop) accept(round *record.Round) {
	l.pass.Refinement, l.pass.Breaker.FinalScore = &round.Candidate, round.Critique.Score
}

func (l *loop) quarantine() {
	breaker := &l.pass.Breaker
	breaker.State, breaker.Fallback = record.Quarantined, record.FallbackQuarantine
	breaker.FinalScore = slices.Max(append(scoresOf(l.pass.Rounds), 0))
	breaker.Unresolved = critiques(l.pass.Rounds, l.limits)
	l.pass.Questions = questions(l.run.Record.Planning, l.limits)
}
