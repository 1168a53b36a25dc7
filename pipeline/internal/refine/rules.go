package refine

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/pipeline/internal/wording"
)

var placeholders = []string{"", "tbd", "n/a", "na", "none", "todo", "unknown"}

func isPlaceholder(item string) bool {
	return slices.Contains(placeholders, strings.ToLower(strings.Trim(item, " .-*_[]()<>?!:")))
}

// asAsked starts an objective that code has made from the request's title.
const asAsked = "Do what the request asks: "

// echoes reports whether a small model has answered with a piece of its instructions.
func echoes(reply, instructions string) bool {
	flat := func(s string) string { return " " + strings.Join(wording.Words(s), " ") + " " }
	return strings.Contains(flat(instructions), flat(reply))
}

// violations applies the rules that cost nothing. A weak critic passes candidates that break them.
func violations(c record.Refinement, request string, objectiveWords int) (found []record.Violation) {
	add := func(rule, format string, args ...any) {
		found = append(found, record.Violation{Rule: rule, Message: fmt.Sprintf(format, args...)})
	}
	if len(wording.Words(c.CoreObjective)) < objectiveWords {
		add("short_objective", "core_objective needs at least %d words", objectiveWords)
	}
	for i, items := range [][]string{c.ScopeIn, c.ScopeOut, c.Constraints, c.Assumptions} {
		field := listFields[i]
		if len(items) == 0 && field != "key_assumptions" {
			add("empty_list", "%s is empty", field)
		}
		if at := slices.IndexFunc(items, isPlaceholder); at >= 0 {
			add("placeholder", "%s holds the placeholder %q", field, items[at])
		}
	}
	for _, item := range c.ScopeOut {
		switch {
		case isPlaceholder(item):
		case inScope(item, c):
			add("in_and_out", "%q is both in and out of scope", item)
		case askedFor(item, request):
			add("request_out_of_scope", "%q is out of scope, but the request asks for it", item)
		}
	}
	return found
}

func inScope(item string, c record.Refinement) bool {
	stems := wording.Stems(item)
	return slices.ContainsFunc(c.ScopeIn, func(in string) bool { return maps.Equal(stems, wording.Stems(in)) })
}

// askedFor reports whether the request's first sentence holds nearly all of the item's words. That is the main goal, which
// a small refiner may put out of scope. Later sentences may as well tell of the past, or of future work.
func askedFor(item, request string) bool {
	stems := wording.Stems(item)
	if len(stems) < 2 || wording.Negated(item) {
		return false
	}
	title, _, _ := strings.Cut(strings.TrimLeft(request, "# \n"), "\n")
	demands := wording.Demands(title)
	return slices.ContainsFunc(demands[:min(len(demands), 1)], func(clause string) bool {
		asked, shared := wording.Stems(clause), 0
		for stem := range stems {
			if asked[stem] {
				shared++
			}
		}
		return shared*5 >= len(stems)*4
	})
}

// patch mends what the rules can see, using only the request's own words and neutral filling.
func patch(c record.Refinement, title, request string, objectiveWords int) record.Refinement {
	mend := func(items []string, drop func(string) bool, filling ...string) []string {
		items = slices.DeleteFunc(slices.Clone(items), drop)
		if len(items) == 0 {
			return filling
		}
		return items
	}
	if len(wording.Words(c.CoreObjective)) < objectiveWords {
		c.CoreObjective = asAsked + title
	}
	c.ScopeIn = mend(c.ScopeIn, isPlaceholder, c.CoreObjective)
	c.ScopeOut = mend(c.ScopeOut, func(item string) bool {
		return isPlaceholder(item) || inScope(item, c) || askedFor(item, request)
	}, "Any change that the request does not ask for")
	c.Constraints = mend(c.Constraints, isPlaceholder, "Keep to the repository's language and conventions, and keep its passing tests passing")
	c.Assumptions = mend(c.Assumptions, isPlaceholder)
	return c
}

// same ignores case, punctuation and spacing.
func same(a, b record.Refinement) bool {
	flat := func(c record.Refinement) string {
		var parts []string
		for _, items := range [][]string{{c.CoreObjective}, c.ScopeIn, c.ScopeOut, c.Constraints, c.Assumptions} {
			parts = append(parts, fmt.Sprint(len(items), wording.Words(strings.Join(items, " "))))
		}
		return strings.Join(parts, "\n")
	}
	return flat(a) == flat(b)
}
