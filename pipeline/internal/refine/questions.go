package refine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/settings"
)

var openQuestions = []string{
	"What should be different when the work is done? Give one example of an input and the result that you expect.",
	"Which file, function or command is this about?",
	"How can the result be checked: is there a test, or a command to run?",
}

// questions turns what stayed open in the last of some passes into things that a person can answer. None is asked twice.
// If nothing new is left, the last questions stand.
func questions(passes []*record.Planning, limits settings.Critic) (asked []string) {
	var earlier, standing, wanted []string
	for _, pass := range passes[:len(passes)-1] {
		if earlier = append(earlier, pass.Questions...); len(pass.Questions) > 0 {
			standing = pass.Questions
		}
	}
	if rounds := passes[len(passes)-1].Rounds; len(rounds) > 0 {
		winner := best(rounds)
		if objective := winner.Candidate.CoreObjective; !isPlaceholder(objective) && len(earlier) == 0 {
			wanted = append(wanted, fmt.Sprintf("Is this the goal: “%s”?", strings.TrimRight(objective, ".")))
		}
		if winner.Critique != nil {
			for _, feedback := range slices.DeleteFunc(slices.Clone(winner.Critique.Feedback), isPlaceholder) {
				wanted = append(wanted, asQuestion(feedback))
			}
		}
		for _, assumption := range slices.DeleteFunc(slices.Clone(winner.Candidate.Assumptions), isPlaceholder) {
			wanted = append(wanted, fmt.Sprintf("Is it right to assume: “%s”?", strings.TrimRight(assumption, ".")))
		}
	}
	if len(earlier) == 0 {
		wanted = append(wanted, openQuestions...)
	}
	for _, question := range wanted {
		if len(asked) < limits.Questions && !slices.ContainsFunc(slices.Concat(earlier, asked), func(other string) bool { return alike(question, other) }) {
			asked = append(asked, question)
		}
	}
	if len(asked) == 0 {
		return standing
	}
	return asked
}

var (
	imperative    = lazy.MustCompile(`(?i)^(say|specify|state|clarify|define|name|list|describe|explain|give|confirm|identify|decide|indicate)\b([^.]|\.\S)*\.?$`)
	questionFrame = lazy.MustCompile(`^(Is this the goal|Is it right to assume|Can you settle this|Could you \w+):?`)
	longWord      = lazy.MustCompile(`[\pL\pN_]{4,}|\pN+|[^\x00-\x7f\pP]`)
)

// asQuestion puts the critic's feedback, which is meant for the refiner, to a person.
func asQuestion(feedback string) string {
	switch feedback = strings.TrimSpace(feedback); {
	case strings.HasSuffix(feedback, "?"):
		return feedback
	case imperative.MatchString(feedback):
		return "Could you " + strings.ToLower(feedback[:1]) + strings.TrimSuffix(feedback[1:], ".") + "?"
	}
	return fmt.Sprintf("Can you settle this: “%s”?", strings.TrimRight(feedback, "."))
}

// alike reports whether two questions share most of their words, as when a model asks the same in another way.
func alike(a, b string) bool {
	wordsOf := func(s string) []string {
		return slices.Compact(slices.Sorted(slices.Values(longWord.FindAllString(strings.ToLower(questionFrame.ReplaceAllString(s, "")), -1))))
	}
	one, other := wordsOf(a), wordsOf(b)
	shared := len(slices.DeleteFunc(slices.Clone(one), func(word string) bool { return !slices.Contains(other, word) }))
	return a == b || shared > 0 && 4*shared >= 3*max(len(one), len(other))
}
