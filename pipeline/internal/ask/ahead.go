package ask

import (
	"context"

	"github.com/pullwright/pullwright/internal/text"
)

// This file lets a run use several slots of a server while it does one step at a time: it asks ahead.

// LooksAhead reports whether Ahead can have an effect.
func (a *Asker) LooksAhead() bool {
	return a.run.Settings.Parallel > 1 && !a.run.Replaying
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
