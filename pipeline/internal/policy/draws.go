package policy

import (
	"cmp"
	"math"
	"slices"

	"github.com/pullwright/pullwright/internal/record"
)

// laterSeeds keeps the seeds of candidates apart from those of single draws, which are their attempts' numbers.
const laterSeeds = 100

// Draw is how one candidate is asked for. A Seed above 0 also raises the temperature, and Hotter raises it further.
type Draw struct {
	Number, Seed int
	Hotter       bool
}

// draws makes several where they are cheap, which is for one function, and at thorough effort.
func (t Task) draws(h history, m Move) []Draw {
	first, most := Draw{Number: 1}, 1
	if m.Strategy == record.Fresh || h.refusals > 1 {
		first.Seed = len(h.all) + 1
	}
	switch {
	case t.TestFirst || m.Sections || t.Review:
	case t.Thorough:
		most = 2 * t.Candidates
	case m.Redraw:
		most = t.Candidates
	}
	drawn := 0
	for _, a := range h.all {
		drawn += len(a.Candidates)
	}
	draws := []Draw{first}
	for i := 1; i < most; i++ {
		draws = append(draws, Draw{Number: i + 1, Seed: laterSeeds + drawn + i, Hotter: drawn+i >= (most+1)/2})
	}
	return draws
}

// Nearer orders attempts, with the one that is nearer to passing first.
func Nearer(a, b *record.Attempt) int {
	order := []record.Status{record.StatusAnswered, record.StatusUnchanged, record.StatusPassed, record.StatusDisputed, record.StatusFailed, record.StatusRefused}
	failures := func(a *record.Attempt) int {
		if a.Tests == nil || len(a.Tests.Broken) > 0 {
			return math.MaxInt
		}
		return len(a.Tests.NewlyFailing) + len(a.Tests.StillFailing) + len(a.Tests.Missing)
	}
	return cmp.Or(cmp.Compare(slices.Index(order, a.Status), slices.Index(order, b.Status)), cmp.Compare(failures(a), failures(b)))
}
