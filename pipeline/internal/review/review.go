// Package review has a model read the run's net change against the request. It keeps the findings that point at a
// changed line, the missing parts that quote the request, and the objections to changed expectations.
package review

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/settings"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/ask"
	"github.com/pullwright/pullwright/pipeline/internal/run"
	"github.com/pullwright/pullwright/pipeline/internal/wording"
)

const (
	mostSentences    = 3
	mostFindings     = 7
	mostFollowUps    = 3
	mostChecked      = 8
	mostMissing      = 5
	mostExpectations = 10
)

// severities are in the report's order.
var severities = []string{"critical", "security", "performance", "improvement"}

type reply struct {
	Summary    ask.Lines        `json:"summary"`
	Missing    []claim          `json:"missing_requirements"`
	Objections []claim          `json:"objections"`
	Findings   []record.Finding `json:"findings"`
	FollowUps  ask.Lines        `json:"follow_ups"`
}

// Advance adds the review to the record, unless it is there, turned off, or spared with stage 1. After a correction
// that was kept, it reviews the change again.
func Advance(ctx context.Context, r *run.Run, asker *ask.Asker) error {
	review, key := &record.Review{}, fmt.Sprintf("reviewer/round%d", len(r.Record.Revisions)+1)
	if earlier := r.Record.Review; earlier != nil {
		if c := earlier.Correction; c == nil || !c.Kept || c.Reviewed {
			return nil
		}
		review.Correction, key = new(*earlier.Correction), key+"/corrected"
		review.Correction.Reviewed = true
	} else if !r.Settings.Review || r.Record.Stage1().Direct || len(r.Record.Files) == 0 {
		return nil
	}
	change, err := readChange(r)
	if err != nil {
		return err
	}
	expectations := r.Record.Proof().Expectations
	expectations = expectations[:min(len(expectations), mostExpectations)]
	job := demands(r, expectations) + ask.Section("Your job", r.Instructions("verification.code_reviewer"))
	q := ask.Question{Key: key + "/part1/1", What: "reviewing the change", Role: settings.RoleReviewer, Prompt: job, Schema: schema(change, expectations)}
	room, _, err := asker.Room(ctx, q)
	if err != nil {
		return err
	}
	parts := change.parts(max(room-200, 200))
	var replies []reply
	for i, part := range parts {
		heading := "Diff, with line numbers"
		if len(parts) > 1 {
			heading = fmt.Sprintf("Part %d of %d of the diff, with line numbers", i+1, len(parts))
		}
		q.Key, q.Prompt = fmt.Sprintf("%s/part%d", key, i+1), ask.Section(heading, text.Fence("", part))+job
		got, err := ask.Data[reply](ctx, asker, q, nil)
		if errors.Is(err, ask.ErrUnusable) {
			review.Gaps = append(review.Gaps, fmt.Sprintf("Part %d of the diff was not reviewed: %v.", i+1, err))
			continue
		} else if err != nil {
			return err
		}
		keep(review, got, change)
		replies = append(replies, got)
	}
	if len(replies) == len(parts) { // a part that was not read may do what the others lack
		review.Missing = missing(replies, r.Asked())
	}
	review.Summary = summary(replies, strings.Join(parts, "")+r.Asked())
	if len(replies) > 0 {
		review.Objections, review.Accepted = objections(replies, r.Record.Proof().Expectations)
	}
	slices.SortStableFunc(review.Findings, func(a, b record.Finding) int {
		return slices.Index(severities, a.Severity) - slices.Index(severities, b.Severity)
	})
	review.Findings = review.Findings[:min(len(review.Findings), mostFindings)]
	review.FollowUps = review.FollowUps[:min(len(review.FollowUps), mostFollowUps)]
	r.Record.Review = review
	return r.Save("Review")
}

// summary gives each part of the diff an equal share of the sentences. shown is what the model saw.
func summary(replies []reply, shown string) string {
	var said []string
	for _, r := range replies {
		said = append(said, wording.Account(strings.Join(r.Summary, " "), shown, max(mostSentences/len(replies), 1)))
	}
	return wording.Account(strings.Join(said, " "), "", mostSentences)
}

// Problem is what the review's correction is to mend, or "" if it has had one or needs none.
func Problem(rec *record.Record) string {
	review := rec.Review
	if review == nil || review.Correction != nil {
		return ""
	}
	problems := review.Unmet()
	for _, s := range rec.Proof().Suspects {
		problems = append(problems, fmt.Sprintf("%s:%d: `%s`: %s Make the code right for every input, and for users.", s.File, s.Line, s.Quote, s.Problem))
	}
	for _, f := range review.Findings {
		if f.Severity == severities[0] {
			problems = append(problems, fmt.Sprintf("%s:%d: `%s`: %s %s", f.File, f.Line, f.Quote, f.Problem, f.Suggestion))
		}
	}
	return ask.List(problems)
}

func keep(review *record.Review, got reply, change change) {
	review.FollowUps = append(review.FollowUps, got.FollowUps...)
	for _, f := range got.Findings {
		line, found := change.find(f)
		f.File, f.Line, f.Quote = line.file, line.number, text.Line(line.text, 200)
		f.Problem, f.Suggestion = text.Line(f.Problem, 400), text.Line(f.Suggestion, 400)
		if !slices.Contains(severities, f.Severity) {
			f.Severity = severities[len(severities)-1]
		}
		switch {
		case !found || f.Problem == "" || change.rewrites(line): // a small model often reports the very fault that the change mends
			review.Dropped++
			continue
		case line.mark == '-':
			f.Problem = "On a line that this change removes: " + f.Problem
		}
		if !slices.Contains(review.Findings, f) {
			review.Findings = append(review.Findings, f)
		}
	}
}

// schema offers a short diff fewer findings: a small model fills every place that it is given.
func schema(c change, expectations []record.Expectation) []byte {
	finding := ask.Object(
		ask.Field{Name: "file", Schema: ask.Enum(c.paths()...)},
		ask.Field{Name: "line", Schema: ask.Integer(1, 999999)},
		ask.Field{Name: "quote", Schema: ask.String()},
		ask.Field{Name: "problem", Schema: ask.String()},
		ask.Field{Name: "suggestion", Schema: ask.String()},
		ask.Field{Name: "severity", Schema: ask.Enum(severities...)},
	)
	fields := []ask.Field{
		// Writing the walkthrough first makes a model look for each part of the request. Code does not read it.
		{Name: "walkthrough", Schema: ask.Array(ask.String(), 0, mostChecked)},
		{Name: "summary", Schema: ask.String()},
		{Name: "missing_requirements", Schema: ask.Array(ask.Object(ask.Field{Name: "quote", Schema: ask.String()}, ask.Field{Name: "problem", Schema: ask.String()}), 0, mostMissing)},
	}
	if len(expectations) > 0 {
		var tests []string
		for _, e := range expectations {
			tests = append(tests, e.Test)
		}
		objection := ask.Object(ask.Field{Name: "test", Schema: ask.Enum(tests...)}, ask.Field{Name: "problem", Schema: ask.String()})
		fields = append(fields, ask.Field{Name: "objections", Schema: ask.Array(objection, 0, min(len(tests), mostMissing))})
	}
	return ask.Object(append(fields,
		ask.Field{Name: "findings", Schema: ask.Array(finding, 0, min(mostFindings, 2+len(c)/20))},
		ask.Field{Name: "follow_ups", Schema: ask.Array(ask.String(), 0, mostFollowUps)},
	)...)
}
