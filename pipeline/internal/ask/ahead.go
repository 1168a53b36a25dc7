package ask

import (
	"context"
	"errors"

	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/run"
)

// This file lets a run use several slots of a server while it does one step at a time: it asks ahead.

var errForeseen = errors.New("a rehearsal has come to its first call")

// LooksAhead reports whether Ahead can have an effect.
func (a *Asker) LooksAhead() bool {
	return a.run.Settings.Parallel > 1 && !a.run.Replaying && a.foreseen == nil
}

// Ahead announces questions that Text may be asked later. They go out in order, from the next call of Text that the
// record lacks, on the slots that it leaves free. Text takes such a reply only for the same key and the very same
// request, so a wrong guess costs tokens and changes nothing else. The end of ctx cancels the calls.
func (a *Asker) Ahead(ctx context.Context, questions ...Question) {
	if !a.LooksAhead() {
		return
	}
	for _, q := range questions {
		if _, known := a.recorded(q.Key); known {
			continue
		}
		if req, err := a.request(ctx, q); err == nil { // Text reports the error, if it comes to that
			a.ahead.add(ctx, q.Key, req)
		}
	}
}

// Foresee returns the first question that a step would put to the model. The step gets a copy of the run and an
// Asker for that, which ends it with an error at the call.
func (a *Asker) Foresee(step func(*run.Run, *Asker) error) (q Question, found bool) {
	copied, err := a.run.Copy()
	if err == nil {
		err = step(copied, &Asker{run: copied, server: a.server, loaded: a.loaded, foreseen: &q})
	}
	return q, errors.Is(err, errForeseen)
}

// Close ends the calls made ahead, and records what the unused ones cost. It may be called again.
func (a *Asker) Close() {
	calls, cost := a.ahead.close()
	if calls == 0 {
		return
	}
	a.run.Record.Tokens.Read += cost.Read
	a.run.Record.Tokens.Written += cost.Written
	a.run.Notice("%s made ahead went unused. The run's tokens include the cost: about %d read and %d written.",
		text.Count(calls, "model call"), cost.Read, cost.Written)
}
