package post

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/bot/internal/forge"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/pipeline"
)

// Comments words what a delivery has to tell people, as an edit of the status comment notifies nobody. home is where
// the run's own comments go, and pull may be nil.
func Comments(r *record.Record, home int, pull *forge.Pull) (comments []record.Reply) {
	if !r.Finished() {
		key, text := ask(r)
		return []record.Reply{{Key: key, On: home, Text: text}}
	}
	for _, reply := range r.Forge.Replies {
		if reply.Was != r.Verdict {
			comments = append(comments, worded(reply, replyText(r, reply)))
		}
	}
	own := record.Reply{Key: fmt.Sprintf("end-%s-%d", r.RunID, len(r.Revisions)), On: home}
	switch {
	case len(r.Forge.Replies) > 0 || r.LastUpdate() != nil && r.Forge.PullRequest != 0:
		return comments
	case r.Forge.PullRequest != 0: // a new run on the old pull request
		own.On, own.Text = r.Forge.PullRequest, pushed(r)
	case pull == nil:
		own.Text = verdict(r) + " Nothing was pushed. To try again, comment `/pullwright retry`, with a hint if you have one."
	case r.Outcome == record.Failed:
		own.Text = fmt.Sprintf("%s The work so far is in #%d. To go on, comment `/pullwright retry`, or `/pullwright fix` with a hint.", verdict(r), pull.Number)
	default: // the new pull request notifies
		return nil
	}
	return []record.Reply{own}
}

// LastReplies words the replies that are owed when the pull request is closed. included says that it had the run's head.
func LastReplies(r *record.Record, pull forge.Pull, included bool) (comments []record.Reply) {
	for _, reply := range r.Forge.Replies {
		switch result := r.Result(reply.TaskID); {
		case reply.Was != "":
		case included || result != nil && result.Status == record.StatusAnswered:
			comments = append(comments, worded(reply, replyText(r, reply)))
		default:
			comments = append(comments, worded(reply, NotIncluded(pull)))
		}
	}
	return comments
}

func worded(reply record.Reply, text string) record.Reply {
	return record.Reply{Key: reply.Key, On: reply.On, Thread: reply.Thread, Text: text}
}

// NotIncluded answers what was asked for too late.
func NotIncluded(pull forge.Pull) string {
	if pull.Merged {
		return "Not included: the pull request was merged before this was done. To have it, open a new issue."
	}
	return "Not included: the pull request was closed before this was done."
}

// ask is what a run that needs input puts to the maintainers: its plan, or its questions. No list of those is posted twice.
func ask(r *record.Record) (key, text string) {
	pass := r.Stage1()
	key = fmt.Sprintf("ask-%s-%d", r.RunID, len(r.Planning))
	if pass.Plan != nil && pass.Refinement != nil {
		return key, plan(pass)
	}
	if n := len(r.Planning); n > 1 && len(pass.Questions) > 0 && slices.Equal(pass.Questions, r.Planning[n-2].Questions) {
		first := slices.IndexFunc(r.Planning, func(p *record.Planning) bool { return slices.Equal(p.Questions, pass.Questions) })
		return fmt.Sprintf("open-%s-%d", r.RunID, first+1), "That does not settle it yet, so the questions above are still open."
	}
	text = pipeline.Plain(cmp.Or(pass.Blocked, "A few things need settling before this can be built.")) + "\n\n"
	for i, question := range pass.Questions {
		text += fmt.Sprintf("%d. %s\n", i+1, pipeline.Plain(question))
	}
	return key, text + "\nA comment from someone with write permission continues the run."
}

func plan(pass *record.Planning) string {
	var tasks []string
	for _, task := range pass.Plan.Tasks {
		tasks = append(tasks, fmt.Sprintf("%s (%s): %s", task.Title, strings.Join(task.Files, ", "), task.Description))
	}
	c := pass.Refinement
	return "**Objective:** " + pipeline.Plain(c.CoreObjective) + "\n\n" +
		list("In scope", c.ScopeIn) + list("Out of scope", c.ScopeOut) + list("Constraints", c.Constraints) +
		list("Assumptions", c.Assumptions) + list("Unresolved critiques", pass.Breaker.Unresolved) + list("Plan", tasks) +
		"Comment `/pullwright approve` to build this plan, or `/pullwright retry NOTE` to amend it."
}

func list(label string, items []string) string {
	if len(items) == 0 {
		return ""
	}
	out := "**" + label + "**\n\n"
	for _, item := range items {
		out += "- " + pipeline.Plain(item) + "\n"
	}
	return out + "\n"
}

func replyText(r *record.Record, reply record.Reply) string {
	switch {
	case reply.Worded:
		return reply.Text
	case reply.Was != "":
		return "Checked " + short([]string{r.Head}) + ", which was pushed here. " + verdict(r)
	case reply.Update:
		return strings.TrimSpace(reply.Text + " " + updated(r))
	case reply.TaskID != "":
		return strings.TrimSpace(aboutTask(r, reply) + "\n\n" + reply.Text)
	case r.Round() != nil && r.Round().NoEffect:
		return "Nothing was changed. " + verdict(r)
	}
	return pushed(r)
}

func verdict(r *record.Record) string {
	headline, detail := r.Summary()
	return "**" + headline + ".** " + sentence(detail)
}

func pushed(r *record.Record) string {
	var commits []string
	for _, result := range r.CurrentResults() {
		commits = append(commits, result.Commits()...)
	}
	if len(r.OnBranch(commits)) == 0 {
		return "Nothing was changed. " + verdict(r)
	}
	return "Pushed " + short(r.OnBranch(commits)) + ". " + verdict(r)
}

// aboutTask says what became of one comment. It names only the commits that were made for that comment.
func aboutTask(r *record.Record, reply record.Reply) string {
	result := r.Result(reply.TaskID)
	if result == nil {
		return "Not done: the run was stopped first."
	}
	var own []string
	for _, attempt := range result.Attempts {
		if attempt.Commit != "" && attempt.Strategy != record.ForReview {
			own = append(own, attempt.Commit)
		}
	}
	own = r.OnBranch(own)
	said := "Changed in " + short(own) + "."
	switch {
	case result.Status == record.StatusAnswered:
		return answer(result.Answer()) + noteStart + "The model wrote this answer. Nothing was changed for this comment.</sub>"
	case !result.Done() && len(own) > 0:
		return "Tried in " + short(own) + ", and not done: " + sentence(result.Reason)
	case !result.Done():
		return "Not done: " + sentence(result.Reason) + " Nothing was changed for this comment."
	case len(own) == 0:
		return "Left as it is: the code reads so already."
	case reply.Thread == 0:
		said = pushed(r)
	case r.Outcome == record.Failed:
		said += "\n\nThe pull request as a whole: " + verdict(r)
	}
	if result.Answer() != "" {
		said += "\n\n" + answer(result.Answer())
	} else if reply.Text == "" && slices.Contains(result.Attempts[0].Forms, record.FormSuggestion) {
		said += noteStart + "That is the suggestion, and nothing else. For more, comment `/pullwright fix NOTE`.</sub>"
	}
	return said
}

const noteStart = "\n\n<sub>"

// WithoutNotes is one of the bot's replies without its small print.
func WithoutNotes(reply string) string {
	reply, _, _ = strings.Cut(reply, noteStart)
	return reply
}

// answer keeps the lines of a model's text, and nothing else of its form.
func answer(untrusted string) string {
	var lines []string
	for line := range strings.Lines(untrusted) {
		if !strings.HasPrefix(strings.TrimSpace(line), "```") {
			lines = append(lines, pipeline.Plain(line))
		}
	}
	return strings.Join(lines, "\n")
}

func short(commits []string) string {
	ids := make([]string, len(commits))
	for i, commit := range commits {
		ids[i] = pipeline.Plain(record.Short(commit))
	}
	return strings.Join(ids, ", ")
}
