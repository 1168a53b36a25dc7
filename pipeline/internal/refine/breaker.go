package refine

import (
	"slices"

	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/settings"
)

func passes(round *record.Round, limits settings.Critic) bool {
	if round.Critique == nil || round.Critique.Score < limits.PassScore {
		return false
	}
	for _, dimension := range round.Critique.Rubric {
		if dimension.Score < limits.MinDimension {
			return false
		}
	}
	return true
}

// tripReason says why more rounds would not help, or "" if they might. The last round did not pass.
func tripReason(rounds []*record.Round, limits settings.Critic) string {
	n := len(rounds)
	last, scores := rounds[n-1], scoresOf(rounds)
	rose := func(i int) bool { return scores[i] > scores[i-1] }
	k := len(scores) - 1
	switch {
	case n > 1 && len(last.Violations) > 0 && len(rounds[n-2].Violations) > 0:
		return record.PersistentViolations
	case last.Repeats > 0 && last.Repeats < n-1:
		return record.Oscillation
	case last.Repeats > 0:
		return record.Stagnation
	case last.Critique != nil && k >= 2 && rose(k-1) && scores[k] < scores[k-1]:
		return record.Oscillation
	case last.Critique != nil && k >= 1 && !rose(k):
		return record.Stagnation
	case n >= limits.Rounds:
		return record.ThresholdExhausted
	}
	return ""
}

func scoresOf(rounds []*record.Round) (scores []int) {
	for _, round := range rounds {
		if round.Critique != nil {
			scores = append(scores, round.Critique.Score)
		}
	}
	return scores
}

// best is the round with the highest score or, where none has one, the fewest violations. Later wins ties.
func best(rounds []*record.Round) *record.Round {
	merit := func(round *record.Round) int {
		if round.Critique != nil {
			return round.Critique.Score
		}
		return -len(round.Violations)
	}
	winner := rounds[0]
	for _, round := range rounds {
		if merit(round) >= merit(winner) {
			winner = round
		}
	}
	return winner
}

// critiques lists, once each, everything that the rules and the critic have said.
func critiques(rounds []*record.Round, limits settings.Critic) (all []string) {
	for _, round := range rounds {
		for _, item := range objections(round, limits) {
			if !slices.Contains(all, item) {
				all = append(all, item)
			}
		}
	}
	return all
}

func objections(round *record.Round, limits settings.Critic) (items []string) {
	for _, violation := range round.Violations {
		items = append(items, violation.Message)
	}
	if round.Critique == nil {
		return items
	}
	items = append(items, round.Critique.Feedback...)
	for _, name := range record.Dimensions {
		d, ok := round.Critique.Rubric[name]
		telling := d.Score < limits.MinDimension || len(round.Critique.Feedback) == 0 && d.Score < limits.PassScore
		if ok && telling && d.Finding != "" {
			items = append(items, d.Finding)
		}
	}
	return items
}
