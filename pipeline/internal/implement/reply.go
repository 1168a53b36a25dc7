package implement

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/event"
	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/model"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/ask"
	"github.com/pullwright/pullwright/pipeline/internal/edit"
	"github.com/pullwright/pullwright/pipeline/internal/prompt"
	"github.com/pullwright/pullwright/pipeline/internal/view"
	"github.com/pullwright/pullwright/pipeline/internal/wording"
)

// This file takes a reply for what it is: edits, look-ups, an answer, or "cannot".

// mostLookTurns is how many replies in a row may look instead of editing.
const mostLookTurns = 5

// request sends a message, answers the look-ups that follow, and applies the edits that end them.
func (d *draft) request(ctx context.Context, what string, message prompt.Fill, target edit.Target) error {
	for {
		call, err := d.say(ctx, what, message)
		if err != nil {
			return err
		}
		if fault := ask.Incomplete(call.Ending); call.Ending == model.Repeating {
			return &refusal{record.CauseRepeating, fault.Error() + ": send each edit once, and then stop"}
		} else if fault != nil {
			return &refusal{record.CauseCutOff, fault.Error() + ": send less, only the code that is needed"}
		}
		said, answer := call.Reply, ""
		if d.task.Comment && d.review == "" {
			said, answer = cutAnswer(said)
		}
		r := readReply(said)
		d.answered = cmp.Or(answer, d.answered)
		if err = d.apply(r.rest, target); !refusedFor(err, record.CauseNoChange, record.CauseBadEdit) {
			return err
		}
		prose := refusedFor(err, record.CauseNoChange) && !r.fenced
		if prose && answer != "" && d.failed == nil && d.tree.Hash() == d.from.Hash() {
			return &refusal{causeAnswered, answer}
		}
		if prose && len(r.looks) == 0 && !r.formal && !saysDone(r.rest) {
			r.looks = d.wishes(r.rest)
		}
		switch {
		case len(r.looks) > 0 && d.talk.lookTurns < mostLookTurns:
			d.talk.lookTurns++
			message = d.answer(r.looks)
		case r.cannot != "" && (prose || r.formal):
			return &refusal{record.CauseCannot, r.cannot}
		case len(r.looks) > 0:
			return &refusal{record.CauseNoCode, "no look-up is left: send the edits, or reply CANNOT: reason"}
		case prose && !saysDone(r.rest) && d.task.Comment && d.failed == nil && d.review == "" && d.tree.Hash() == d.from.Hash():
			if d.answered = strings.TrimSpace(r.rest); d.answered != "" && wording.EndsWithQuestion(d.task.Description) {
				return &refusal{causeAnswered, d.answered}
			}
			return &refusal{record.CauseNoCode, "it has neither edits nor an answer. " + prompt.Answering}
		case prose && !saysDone(r.rest):
			return &refusal{record.CauseNoCode, err.Error()}
		default:
			return err
		}
	}
}

// answer returns the message that answers look-ups, and notes them.
func (d *draft) answer(looks []view.Look) prompt.Fill {
	before := len(d.looks)
	fill := func(room int) string {
		answers, found := d.talk.reader.Answer(looks, d.run.Settings.Limits.FileTokens, room)
		told := len(d.looks) > before // the message may be made again, for a new conversation
		d.looks = slices.Clip(d.looks[:before])
		for i, summary := range found {
			look := record.Look{By: d.task.ID, Request: d.run.Scrub(looks[i].String()), Found: summary}
			if d.looks = append(d.looks, look); !d.recalling && !told {
				d.run.Emit(event.Looked{Look: look})
			}
		}
		return answers
	}
	return func(room int) string { return prompt.Answers(fill, mostLookTurns-d.talk.lookTurns, room) }
}

// wishes returns look-ups for the files and definitions that a reply in prose names and the model has not seen.
func (d *draft) wishes(prose string) (looks []view.Look) {
	q, reader := view.NewQuery(prose), d.talk.reader
	near := d.ownPaths()
	for _, spelled := range q.Paths {
		if file := reader.Existing(spelled, near...); file != "" {
			near = unique(append([]string{file}, near...))
			looks = append(looks, view.Look{Action: view.Read, Target: file})
		}
	}
	defs := reader.NamedIn(reader.Homes(q, near), q)
	if len(defs) == 0 && len(looks) == 0 {
		defs = reader.NamedIn(near, q.Loosely())
	}
	for _, def := range defs {
		looks = slices.DeleteFunc(looks, func(l view.Look) bool { return l.Target == def.Path })
		looks = append(looks, view.Look{Action: view.Read, Target: def.Path + " " + def.Name})
	}
	tokens := d.run.Settings.Limits.FileTokens
	return slices.DeleteFunc(looks, func(l view.Look) bool { return !reader.IsNews(l, tokens) })
}

// reply is a model's text, divided.
type reply struct {
	looks []view.Look
	// cannot is the model's reason for not doing the task. formal says that it came as "CANNOT:".
	cannot string
	formal bool
	// rest is the text without the look-ups, and fenced says that it has a fenced block.
	rest   string
	fenced bool
}

var (
	fenceLine = lazy.MustCompile("^\\s*(```|~~~)")
	formally  = lazy.MustCompile("(?s)(?:^|\n)[*`\\s]*CANNOT\\b[*`:\\s]*(.*)")
	plainly   = lazy.MustCompile(`(?i)^\W*(?:sorry\W+(?:but )?)?I(?: cannot| can[’']?t| am unable|[’']m unable| am not able)\b`)
)

// readReply finds look-ups outside fences, and in a fenced block that holds nothing else. A file's own line that starts
// with READ is no look-up.
func readReply(whole string) (r reply) {
	var rest, prose, block []string
	var inBlock []view.Look
	for line := range strings.Lines(edit.StripReasoning(whole)) {
		look, looks := view.ParseLook(line)
		switch fence := fenceLine.MatchString(line); {
		case block == nil && fence:
			block, inBlock = []string{line}, nil
		case block == nil && looks:
			r.looks = append(r.looks, look)
		case block == nil:
			rest, prose = append(rest, line), append(prose, line)
		case !fence && looks:
			block, inBlock = append(block, line), append(inBlock, look)
		case !fence:
			block = append(block, line)
		case len(inBlock) > 0 && len(inBlock) == len(slices.DeleteFunc(slices.Clone(block), func(l string) bool { return strings.TrimSpace(l) == "" }))-1:
			r.looks, block = append(r.looks, inBlock...), nil
		default:
			rest, r.fenced, block = append(append(rest, block...), line), true, nil
		}
	}
	r.fenced, r.rest = r.fenced || block != nil, strings.Join(append(rest, block...), "")
	if len(r.looks) == 0 || r.fenced { // edits are applied as they came
		r.rest = whole
	}
	said := strings.Join(prose, "")
	if m := formally.FindStringSubmatch(said); m != nil {
		r.cannot, r.formal = text.Line(m[1], 600), true
		if r.cannot == "" {
			r.cannot = "it gave no reason"
		}
	} else if plainly.MatchString(said) {
		r.cannot = text.Line(said, 600)
	}
	return r
}

var doneLine = lazy.MustCompile("(?:^|\n)[*`]*DONE\\b.*\\s*$")

// saysDone reports whether a reply ends with the line that says that no edit is left.
func saysDone(reply string) bool { return doneLine.MatchString(reply) }
