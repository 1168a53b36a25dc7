package eval

import (
	"fmt"
	"time"
)

// progress counts steps, and tells the time that is left from the time that they took.
type progress struct {
	total, done int
	// timed counts the steps that did work, and spent is their time.
	timed int
	spent time.Duration
	since time.Time
}

// next starts the clock, and says how far the work has come.
func (p *progress) next() string {
	p.since = time.Now()
	said := fmt.Sprintf("%d of %d", p.done+1, p.total)
	if p.timed == 0 {
		return said
	}
	left := p.spent / time.Duration(p.timed) * time.Duration(p.total-p.done)
	switch {
	case left < time.Minute:
		return said + ", under a minute left"
	case left < 2*time.Hour:
		return fmt.Sprintf("%s, about %.0f min left", said, left.Minutes())
	}
	return fmt.Sprintf("%s, about %.0f hours left", said, left.Hours())
}

// step ends a step. One that only read a saved result is not timed.
func (p *progress) step(timed bool) {
	if p.done++; timed {
		p.timed++
	}
	if !p.since.IsZero() {
		p.spent, p.since = p.spent+time.Since(p.since), time.Time{}
	}
}
