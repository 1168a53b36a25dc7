package policy

import (
	"fmt"
	"strings"
	"testing"

	"github.com/pullwright/pullwright/internal/record"
)

// attempts reads a history such as "fail:A repair/fail:B refuse:no_change". A word is [STRATEGY/]KIND[:DETAIL].
func attempts(history string) (all []*record.Attempt) {
	for word := range strings.FieldsSeq(history) {
		a := &record.Attempt{Strategy: record.First, Conversation: 1}
		if strategy, rest, has := strings.Cut(word, "/"); has {
			a.Strategy, word = strategy, rest
		}
		switch kind, detail, _ := strings.Cut(word, ":"); kind {
		case "pass":
			a.Status, a.Commit = record.StatusPassed, "c"
		case "fail", "stored": // the detail's length is the number of failing tests
			a.Status, a.Commit, a.Error, a.Tests = record.StatusFailed, "c", detail, &record.TestRun{NewlyFailing: strings.Split(detail, "")}
			if kind == "stored" {
				a.Conversation = 0
			}
		case "refuse":
			a.Status, a.Refusal = record.StatusRefused, detail
			a.Cause, _, _ = strings.Cut(detail, ",")
		}
		all = append(all, a)
	}
	return all
}

func describe(m Move) string {
	if m.Action != Ask {
		return map[Action]string{Finish: "finish", Stop: "stop", GiveUp: "give up"}[m.Action]
	}
	said := m.Strategy
	for i, set := range []bool{m.Continues, m.Escalated, m.Redraw, m.Begin, m.Sections, len(m.Draws) > 1} {
		if set {
			said += " " + []string{"continues", "escalated", "redraw", "begun", "sections", fmt.Sprint("x", len(m.Draws))}[i]
		}
	}
	return said
}

func TestNext(t *testing.T) {
	large := Task{Corrections: 3, Retries: 3, Candidates: 8, Begin: true, OneFunction: true, OneFile: true}
	with := func(change func(*Task)) Task { task := large; change(&task); return task }
	small := with(func(t *Task) { t.Small = true })
	smallOnMore := with(func(t *Task) { t.Small, t.OneFunction, t.OneFile = true, false, false })
	escalating := with(func(t *Task) { t.CanEscalate = true })
	for _, c := range []struct {
		task          Task
		history, want string
	}{
		{large, "", "first"},
		{large, "pass", "finish"},
		{Task{TestFirst: true, Corrections: 1, Retries: 3}, "refuse:no_change", "first continues"},
		{Task{TestFirst: true, Corrections: 1, Retries: 3}, "refuse:no_change fail:A", "give up"},
		{large, "fail:A", "repair continues"},
		{large, "stored:A", "repair"},
		{large, "fail:A fail:B", "repair continues"},
		{large, "fail:A fail:A", "fresh"},
		{large, "fail:A refuse:no_change", "fresh"},
		{large, "fail:A fail:B fail:C fail:D", "give up"},
		{large, "fail:A known_fix/fail:B fail:C fail:D", "repair continues"},
		{large, "fail:A known_fix/fail:B fail:B", "fresh"},
		{large, "refuse:bad_edit,1", "first continues"},
		{large, "refuse:bad_edit,1 refuse:bad_edit,2", "first continues"},
		{large, "refuse:bad_edit,1 refuse:bad_edit,1", "fresh"},
		{large, "refuse:bad_edit refuse:no_code refuse:bad_edit", "give up"},
		{large, "refuse:no_code", "first continues begun"},
		{with(func(t *Task) { t.Begin = false }), "refuse:no_code", "first continues"},
		{large, "refuse:cut_off", "first continues sections"},
		{large, "refuse:repeating", "first continues begun"},
		{large, "refuse:repeating refuse:repeating", "fresh sections"},
		{large, "refuse:cut_off fail:A", "repair continues"},
		{large, "fail:A refuse:cannot", "stop"},
		{with(func(t *Task) { t.Thorough = true }), "", "first x16"},
		{with(func(t *Task) { t.Review = true }), "", "review"},
		{escalating, "fail:A fail:A", "fresh"},
		{escalating, "fail:A fail:B fail:C", "escalate escalated"},
		{escalating, "refuse:bad_edit,1 refuse:bad_edit,2", "escalate escalated"},
		{escalating, "fail:A refuse:no_change fresh/fail:A", "escalate escalated"},
		{escalating, "refuse:no_code refuse:no_code escalate/fail:A", "repair continues escalated"},
		{small, "", "first begun"},
		{small, "fail:AB", "repair continues begun"},
		{small, "fail:AB repair/fail:A", "repair continues begun"},
		{small, "fail:A repair/fail:B", "fresh redraw begun x8"},
		{small, "refuse:no_change", "fresh redraw begun x8"},
		{small, "refuse:cut_off", "fresh redraw begun x8"},
		{small, "refuse:bad_edit", "first continues"},
		{smallOnMore, "", "first"},
		{smallOnMore, "fail:A fail:A", "fresh"},
	} {
		c.task.Attempts = attempts(c.history)
		if got := describe(Next(c.task)); got != c.want {
			t.Errorf("%+v after %q: %s, want %s", c.task.Small, c.history, got, c.want)
		}
	}
}
