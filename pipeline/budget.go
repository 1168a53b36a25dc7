package pipeline

import (
	"context"
	"sync"
	"time"

	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/settings"
	"github.com/pullwright/pullwright/internal/text"
)

// spent is why a budget stopped a run, in the words of its record.
type spent struct{ amount, key string }

func (s spent) Error() string {
	return "The budget of " + s.amount + " is spent. What was done is kept: resuming gives the run as much again, and budget." + s.key + " sets it."
}

// jobEnds is why Job.Deadline stopped a run.
type jobEnds struct{}

func (jobEnds) Error() string {
	return "The job is near its time limit. What was done is kept: another job goes on from there, and the Action's input timeout-minutes says what the limit is."
}

// meter is an ask.Budget, and stops the run when a budget is spent. Time is up at once; a call that the run
// waits for is never cut short for tokens, as they would be lost.
type meter struct {
	budget   settings.Budget
	stop     context.CancelCauseFunc
	deadline time.Time
	timer    *time.Timer

	mu            sync.Mutex
	calls, tokens int
}

// metered returns the job and the context of a run that keeps to its budgets. Call done when it has ended.
func metered(ctx context.Context, job Job) (_ context.Context, _ Job, done func()) {
	ctx, stop := context.WithCancelCause(ctx)
	m := &meter{budget: job.Settings.Budget, stop: stop}
	var cause error = spent{m.budget.Time.String(), "time"}
	if m.deadline = time.Now().Add(m.budget.Time); !job.Deadline.IsZero() && job.Deadline.Before(m.deadline) {
		m.deadline, cause = job.Deadline, jobEnds{}
	}
	m.timer = time.AfterFunc(time.Until(m.deadline), func() { stop(cause) })
	job.budget = m
	if approve := job.Approve; approve != nil {
		job.Approve = func(ctx context.Context, pass *record.Planning) (bool, string, error) {
			defer m.pause()()
			return approve(ctx, pass)
		}
	}
	return ctx, job, func() {
		m.timer.Stop()
		stop(nil)
	}
}

// pause stops the clock while a person thinks.
func (m *meter) pause() (resume func()) {
	left := time.Until(m.deadline)
	m.timer.Stop()
	return func() {
		m.deadline = time.Now().Add(left)
		m.timer.Reset(left)
	}
}

func (m *meter) Take() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	switch {
	case m.calls >= m.budget.Calls:
		return spent{text.Count(m.budget.Calls, "model call"), "calls"}
	case m.tokens >= m.budget.Tokens:
		return spent{text.Count(m.budget.Tokens, "token"), "tokens"}
	}
	m.calls++
	return nil
}

func (m *meter) Stop(cause error) { m.stop(cause) }

func (m *meter) Spend(tokens int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.tokens += tokens
}
