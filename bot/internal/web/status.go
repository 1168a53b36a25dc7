package web

import (
	"cmp"
	"strings"

	"github.com/pullwright/pullwright/bot/internal/nextstep"
	"github.com/pullwright/pullwright/bot/internal/queue"
	"github.com/pullwright/pullwright/bot/internal/web/live"
	"github.com/pullwright/pullwright/internal/record"
)

// This file says of a run what state it is in, why, and what happens or is needed next.

const notPublished = "Not published"

// situation is what is known of a run besides its record.
type situation struct {
	Live *live.State
	// job is one that the queue has for the run's issue. replaced is set, and job is nil, if that issue has a later run.
	job      *job
	replaced bool
	// served is set on a service, where people steer runs by comments and not by commands.
	served bool
}

// state needs only a record's outline.
func (s situation) state(r *record.Record) string {
	switch {
	case s.Live != nil:
		return "Running"
	case r.Unpublished() && s.job != nil && s.job.State == queue.Running:
		return "Publishing"
	case r.Unpublished() && !s.replaced:
		return notPublished
	}
	headline, _ := r.Summary()
	return headline
}

// waitsForPerson reports whether a run stands still until someone answers, approves or mends something.
func (s situation) waitsForPerson(r *record.Record) bool {
	if s.replaced || r.Forge != nil && r.Forge.Stopped || s.job != nil && s.job.State != queue.Failed {
		return false
	}
	return r.Outcome == record.NeedsInput || r.Unpublished() || s.job != nil
}

// reason is what only a whole record can tell.
type reason struct {
	why       string
	planWaits bool
	commands  []string
}

func reasonOf(r *record.Record, repoFlag string) reason {
	_, why := r.Summary()
	return reason{why, nextstep.PlanWaits(r), nextstep.Commands(r, cmp.Or(repoFlag, "."))}
}

// status is a run's state, the reason for it, and the next step: a sentence, or commands to type.
type status struct {
	State, Why, Next string
	Commands         []string
}

func (s situation) status(r *record.Record, given reason) status {
	st := status{State: s.state(r), Why: given.why}
	switch {
	case s.Live != nil:
		st.Why, st.Next = "Now: "+cmp.Or(s.Live.What, "working")+".", "It goes on by itself."
		return st
	case r.Outcome == record.Running:
		st.Why = "No process on this machine is advancing this run: it was killed, or it goes on elsewhere."
	case st.State == notPublished:
		headline, _ := r.Summary()
		st.Why = "The run ended as " + headline + ", and the forge does not show that yet."
	}
	if s.job != nil && s.job.Error != "" {
		st.Why += " The last attempt failed: " + strings.TrimRight(s.job.Error, ". ") + "."
	}
	switch {
	case s.replaced:
		st.Next = "Nothing: a later run has taken its place."
	case s.job != nil:
		st.Next = s.job.Next()
	case s.served && r.Forge != nil:
		st.Next = nextOnForge(r, given)
	default:
		st.Commands = given.commands
	}
	return st
}

func nextOnForge(r *record.Record, given reason) string {
	switch {
	case r.Forge.Stopped:
		return "A maintainer stopped it. To go on, comment /pullwright retry."
	case r.Unpublished():
		return "The issue's status comment has the cause. Mend that, then comment /pullwright retry."
	case given.planWaits:
		return "To build the plan, comment /pullwright approve. To amend it, comment /pullwright retry with a note."
	case r.Outcome == record.NeedsInput:
		return "Answer its questions in a comment on the issue."
	case r.Finished() && r.Forge.PullRequest != 0:
		return "While the pull request is open, review it there."
	case r.Finished():
		return "Nothing was pushed. To try again, comment /pullwright retry, with a hint if you have one."
	}
	return "To go on, comment /pullwright retry."
}

// forgeLink is an issue or a pull request. URL is "" where its address is not known.
type forgeLink struct {
	Kind, URL string
	Number    int
}

func (s *site) forgeLinks(f *record.Forge, issue int) (links []forgeLink) {
	f = cmp.Or(f, &record.Forge{})
	if issue = cmp.Or(f.Issue, issue); issue != 0 {
		links = append(links, forgeLink{"issue", s.link(f.Repository, issue, false), issue})
	}
	if f.PullRequest != 0 {
		links = append(links, forgeLink{"pull request", s.link(f.Repository, f.PullRequest, true), f.PullRequest})
	}
	return links
}
