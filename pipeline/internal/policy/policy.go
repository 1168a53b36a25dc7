// Package policy decides a task's next move. It is pure: the attempts so far and the model's profile go in.
package policy

import (
	"fmt"
	"slices"

	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/text"
)

// Task is all that a move depends on.
type Task struct {
	Attempts []*record.Attempt
	// Corrections, Retries and Candidates are the limits of those names.
	Corrections, Retries, Candidates int
	CanEscalate, Thorough            bool
	// Small and Begin are from the coder's profile.
	Small, Begin bool
	// OneFunction says that the plan is one function that the request names as code, and OneFile that it is one source file.
	OneFunction, OneFile bool
	// TestFirst is set for the test that is written before the code, and Review for the review's correction.
	TestFirst, Review bool
}

// Action is what to do next.
type Action int

// The actions.
const (
	Ask    Action = iota // make an attempt
	Finish               // the last attempt ends the task well
	Stop                 // the model cannot do the task as planned
	GiveUp
)

// Move is the next step. Reason is for Stop and GiveUp, and the rest for Ask.
type Move struct {
	Action Action
	Reason string

	Strategy  string
	Escalated bool
	// Continues goes on in the last attempt's conversation. Otherwise a new one starts, from today's code.
	Continues bool
	// Function drives a small model through one function. Redraw then writes it again from the task's start.
	Function, Redraw bool
	// Begin begins the reply with the file's path and a fence.
	Begin bool
	// Sections asks for the code in several replies.
	Sections bool
	Draws    []Draw
}

// Next decides.
func Next(t Task) Move {
	h := read(t.Attempts)
	switch {
	case h.last == nil:
	case h.last.Status == record.StatusPassed || h.last.Status == record.StatusUnchanged || h.last.Status == record.StatusAnswered:
		return Move{Action: Finish}
	case h.last.Cause == record.CauseCannot:
		return Move{Action: Stop, Reason: h.last.Refusal}
	case h.refusals >= t.Retries:
		return Move{Action: GiveUp, Reason: h.whyRefused()}
	case len(h.failures) > t.Corrections:
		return Move{Action: GiveUp, Reason: "its checks still fail after " + text.Count(t.Corrections, "correction")}
	case t.TestFirst && len(t.Attempts) > t.Corrections: // the request does not need this test, so an unused reply counts too
		return Move{Action: GiveUp, Reason: "no usable test came in " + text.Count(len(t.Attempts), "attempt")}
	}
	m := Move{Strategy: t.strategy(h)}
	m.Escalated = m.Strategy == record.Escalate || h.tried(record.Escalate)
	m.Function = t.Small && t.OneFunction && !m.Escalated && !t.Review
	m.Redraw = m.Function && m.Strategy == record.Fresh
	m.Continues = m.Strategy != record.Fresh && m.Strategy != record.Escalate && h.asked != nil && h.asked.Conversation > 0
	m.Sections = !m.Function && !t.TestFirst && h.cutOff
	m.Begin = t.begins(h, m)
	m.Draws = t.draws(h, m)
	return m
}

// strategy repairs while the failure changes, then starts afresh, then escalates.
func (t Task) strategy(h history) string {
	stalled := h.stalled() || t.Small && t.OneFunction && t.Candidates > 1 && h.noNearer()
	lastChance := len(h.failures) == t.Corrections && t.Corrections > 0 || h.refusals > 0 && h.refusals == t.Retries-1
	switch {
	case t.Review:
		return record.ForReview
	case t.CanEscalate && !h.tried(record.Escalate) && (lastChance || stalled && h.tried(record.Fresh)):
		return record.Escalate
	case stalled:
		return record.Fresh
	case len(h.failures) > 0:
		return record.Repair
	}
	return record.First
}

// begins keeps a model from talking instead of coding. It also fixes the file and the form, so it needs a task that has
// only one file, and gives way after an edit that this form could not carry.
func (t Task) begins(h history, m Move) bool {
	switch {
	case !t.Begin || m.Escalated || m.Sections:
		return false
	case m.Function:
		return m.Redraw || h.refusals == 0 || h.last.Cause != record.CauseBadEdit
	}
	return t.OneFile && h.refusals > 0 && (h.last.Cause == record.CauseNoCode || h.last.Cause == record.CauseRepeating)
}

// history is a task's attempts, read once.
type history struct {
	all []*record.Attempt
	// last is the latest attempt, and asked the latest that was not made by code alone.
	last, asked *record.Attempt
	// failures has, for each commit of the model's, the attempt that shows its failure: itself, or the known fix after it.
	failures []*record.Attempt
	// refusals counts the unused replies since the last commit, and cutOff says that they were too long: one was cut off,
	// or a second try did not end.
	refusals int
	cutOff   bool
}

func read(attempts []*record.Attempt) history {
	h := history{all: attempts}
	for _, a := range attempts {
		h.last = a
		if a.Strategy == record.KnownFix && len(h.failures) > 0 {
			h.failures[len(h.failures)-1] = a
			continue
		}
		if h.asked = a; a.Commit != "" {
			h.failures, h.refusals, h.cutOff = append(h.failures, a), 0, false
		} else {
			h.refusals, h.cutOff = h.refusals+1, h.cutOff || a.Cause == record.CauseCutOff || a.Cause == record.CauseRepeating && h.refusals > 0
		}
	}
	return h
}

func (h history) tried(strategy string) bool {
	return slices.ContainsFunc(h.all, func(a *record.Attempt) bool { return a.Strategy == strategy })
}

// stalled reports whether the conversation has come to the same failure twice. A reply that leaves failing code as it
// is counts as that.
func (h history) stalled() bool {
	switch n := len(h.failures); {
	case h.refusals == 0:
		return n > 1 && h.failures[n-2].Error == h.failures[n-1].Error
	case h.last.Cause == record.CauseNoChange && n > 0:
		return true
	}
	return h.refusals > 1 && h.all[len(h.all)-2].Refusal == h.last.Refusal
}

// noNearer reports whether repairs have stopped helping. One function is cheap to draw again, so a small model repairs
// it only while fewer tests fail.
func (h history) noNearer() bool {
	if h.refusals > 0 {
		return slices.Contains([]string{record.CauseNoChange, record.CauseCutOff, record.CauseRepeating}, h.last.Cause)
	}
	n := len(h.failures)
	return n > 1 && h.failures[n-1].Tests != nil && (h.asked.Strategy == record.Fresh || Nearer(h.failures[n-1], h.failures[n-2]) >= 0)
}

func (h history) whyRefused() string {
	replies := fmt.Sprintf("%d replies in a row", h.refusals)
	if h.refusals == 1 {
		replies = "its reply"
	}
	why := fmt.Sprintf("%s could not be used (%s)", replies, text.Line(h.last.Refusal, 240))
	if len(h.failures) > 0 {
		why = "its checks fail, and " + why
	}
	if h.last.Cause == record.CauseCutOff {
		why += "; raise limits.reply_tokens, or choose another model"
	}
	return why
}
