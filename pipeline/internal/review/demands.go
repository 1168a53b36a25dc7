package review

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/ask"
	"github.com/pullwright/pullwright/pipeline/internal/run"
)

// This file holds a change to what the request asks for.

// claim is a missing requirement or an objection, as a model sends it.
type claim struct{ Quote, Test, Problem string }

// UnmarshalJSON also takes a lone string, which servers that ignore the schema send.
func (c *claim) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &c.Quote) == nil {
		c.Problem = c.Quote
		return nil
	}
	type fields claim
	return json.Unmarshal(data, (*fields)(c))
}

var checkbox = lazy.MustCompile(`(?m)^\s*(?:[-*+]|\d+[.)]) +\[ \] +(.+)`)

// demands is the part of the prompt that says what to hold the diff to, besides the request that every prompt has.
func demands(r *run.Run, expectations []record.Expectation) string {
	var boxes, changed []string
	for _, m := range checkbox.FindAllStringSubmatch(r.Words(), 20) {
		boxes = append(boxes, text.Line(m[1], 200))
	}
	for _, e := range expectations {
		changed = append(changed, fmt.Sprintf("%s\n  Old: %s\n  New: %s", e.Test, indented(e.Old), indented(e.New)))
	}
	asked := ""
	if len(changed) > 0 {
		asked = "The request calls for such a change only if it cannot be met while the old expectation holds. " +
			"For each other one, add to objections its test and the problem. If there is none, objections is []."
	}
	return ask.Section("Asked for later", text.Shorten(strings.TrimPrefix(r.Asked(), r.Words()), 4000)) +
		ask.Section("The request's checklist", ask.List(boxes)) + ask.Section("Existing tests that now expect something else", ask.List(changed), asked)
}

func indented(lines string) string {
	return strings.ReplaceAll(cmp.Or(text.Shorten(strings.TrimSpace(lines), 400), "nothing"), "\n", "\n       ")
}

// words is a text without its case, mark-up and punctuation, and with a space on each side.
func words(s string) string {
	return " " + strings.Join(strings.FieldsFunc(strings.ToLower(s), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) }), " ") + " "
}

// quotes reports whether a text has the words of a quote, in which "..." may stand for some.
func quotes(whole, quote string) bool {
	rest, found := words(whole), false
	for part := range strings.SplitSeq(strings.ReplaceAll(quote, "…", "..."), "...") {
		if part = words(part); part != "  " {
			if strings.ContainsFunc(part, func(r rune) bool { return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai) }) {
				part = strings.TrimSpace(part) // these scripts put no space between words
			}
			if _, rest, found = strings.Cut(rest, part); !found {
				return false
			}
			rest = " " + rest
		}
	}
	return found
}

// missing keeps the claims that quote the request, and that the reply to every part of the diff makes.
func missing(replies []reply, request string) (all []record.Missing) {
	if len(replies) == 0 {
		return nil
	}
	for _, c := range replies[0].Missing {
		lacksIt := func(r reply) bool {
			return !slices.ContainsFunc(r.Missing, func(other claim) bool { return quotes(other.Quote, c.Quote) || quotes(c.Quote, other.Quote) })
		}
		m := record.Missing{Quote: text.Line(c.Quote, 300)}
		if c.Problem != c.Quote {
			m.Problem = text.Line(c.Problem, 400)
		}
		if quotes(request, c.Quote) && !slices.ContainsFunc(replies, lacksIt) && !slices.Contains(all, m) && len(all) < mostMissing {
			all = append(all, m)
		}
	}
	return all
}

// objections divides the changed expectations into those that a reply objects to and the rest. Where there are more
// than a prompt shows, the diff has shown the others.
func objections(replies []reply, expectations []record.Expectation) (objected []record.Objection, accepted []string) {
	problems := map[int]string{}
	for _, r := range replies {
		for _, c := range r.Objections {
			// An objection that names no test exactly still stands: it goes to the one that it mentions, or else the first.
			i := slices.IndexFunc(expectations, func(e record.Expectation) bool { return e.Test == c.Test })
			if i < 0 {
				i = slices.IndexFunc(expectations, func(e record.Expectation) bool { return quotes(e.Test, c.Test) })
			}
			problems[max(i, 0)] = text.Line(c.Problem, 400)
		}
	}
	for i, e := range expectations {
		if problem, ok := problems[i]; ok {
			objected = append(objected, record.Objection{Test: e.Test, Problem: problem})
		} else {
			accepted = append(accepted, e.Test)
		}
	}
	return objected, accepted
}
