// Package review has a model read the run's net change, and keeps the findings that point at a changed line.
package review

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/pullwright/pullwright/internal/audit"
	"github.com/pullwright/pullwright/internal/settings"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/ask"
	"github.com/pullwright/pullwright/pipeline/internal/run"
)

const (
	mostFindings  = 7
	mostFollowUps = 3
)

// severities are in the report's order.
var severities = []string{"critical", "security", "performance", "improvement"}

type reply struct {
	Findings  []audit.Finding `json:"findings"`
	FollowUps ask.Lines       `json:"follow_ups"`
}

// Advance adds the review to the record, unless it is there, turned off, or spared with stage 1.
func Advance(ctx context.Context, r *run.Run, asker *ask.Asker) error {
	if !r.Settings.Review || r.Record.Stage1().Direct || r.Record.Review != nil || len(r.Record.Files) == 0 {
		return nil
	}
	change, err := readChange(r)
	if err != nil {
		return err
	}
	job := ask.Section("Your job", r.Instructions("verification.code_reviewer"))
	q := ask.Question{What: "reviewing the change", Role: settings.RoleReviewer, Prompt: job, Schema: schema(change)}
	room, _, err := asker.Room(ctx, q)
	if err != nil {
		return err
	}
	review := &audit.Review{}
	for i, part := range change.parts(max(room-100, 200)) {
		q.Key, q.Prompt = fmt.Sprintf("reviewer/round%d/part%d", len(r.Record.Revisions)+1, i+1), ask.Section("Diff, with line numbers", text.Fence("", part))+job
		got, err := ask.Data[reply](ctx, asker, q, nil)
		if errors.Is(err, ask.ErrUnusable) {
			review.Gaps = append(review.Gaps, fmt.Sprintf("Part %d of the diff was not reviewed: %v.", i+1, err))
			continue
		} else if err != nil {
			return err
		}
		keep(review, got, change)
	}
	slices.SortStableFunc(review.Findings, func(a, b audit.Finding) int {
		return slices.Index(severities, a.Severity) - slices.Index(severities, b.Severity)
	})
	review.Findings = review.Findings[:min(len(review.Findings), mostFindings)]
	review.FollowUps = review.FollowUps[:min(len(review.FollowUps), mostFollowUps)]
	r.Record.Review = review
	return r.Save("Review")
}

func keep(review *audit.Review, got reply, change change) {
	review.FollowUps = append(review.FollowUps, got.FollowUps...)
	for _, f := range got.Findings {
		line, found := change.find(f)
		f.File, f.Line, f.Quote = line.file, line.number, text.Line(line.text, 200)
		f.Problem, f.Suggestion = text.Line(f.Problem, 400), text.Line(f.Suggestion, 400)
		if !slices.Contains(severities, f.Severity) {
			f.Severity = severities[len(severities)-1]
		}
		switch {
		case !found || f.Problem == "":
			review.Dropped++
			continue
		case line.mark == '-': // a small model often reports the very fault that the change mends
			f.Problem = "On a line that this change removes: " + f.Problem
		}
		if !slices.Contains(review.Findings, f) {
			review.Findings = append(review.Findings, f)
		}
	}
}

// schema offers a short diff fewer findings: a small model fills every place that it is given.
func schema(c change) []byte {
	finding := ask.Object(
		ask.Field{Name: "file", Schema: ask.Enum(c.paths()...)},
		ask.Field{Name: "line", Schema: ask.Integer(1, 999999)},
		ask.Field{Name: "quote", Schema: ask.String()},
		ask.Field{Name: "problem", Schema: ask.String()},
		ask.Field{Name: "suggestion", Schema: ask.String()},
		ask.Field{Name: "severity", Schema: ask.Enum(severities...)},
	)
	return ask.Object(
		ask.Field{Name: "findings", Schema: ask.Array(finding, 0, min(mostFindings, 2+len(c)/20))},
		ask.Field{Name: "follow_ups", Schema: ask.Array(ask.String(), 0, mostFollowUps)},
	)
}
