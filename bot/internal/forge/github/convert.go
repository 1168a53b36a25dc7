package github

import (
	"cmp"
	"strings"
	"time"

	gh "github.com/google/go-github/v62/github"

	"github.com/pullwright/pullwright/bot/internal/forge"
)

func each[From, To any](items []From, convert func(From) To) []To {
	var converted []To
	for _, item := range items {
		converted = append(converted, convert(item))
	}
	return converted
}

func toUser(u *gh.User) forge.User {
	return forge.User{Login: u.GetLogin(), Bot: u.GetType() == "Bot" || strings.HasSuffix(u.GetLogin(), "[bot]")}
}

func toRepository(r *gh.Repository) forge.Repository {
	return forge.Repository{
		FullName: r.GetFullName(), DefaultBranch: r.GetDefaultBranch(), CloneURL: r.GetCloneURL(), WebURL: r.GetHTMLURL(), Private: r.GetPrivate(),
	}
}

func toIssue(i *gh.Issue) forge.Issue {
	return forge.Issue{
		Number: i.GetNumber(), Title: i.GetTitle(), Body: i.GetBody(), Author: toUser(i.GetUser()),
		Labels: each(i.Labels, (*gh.Label).GetName), Open: i.GetState() == "open", IsPull: i.IsPullRequest(),
		Created: i.GetCreatedAt().Time, Updated: i.GetUpdatedAt().Time, Closed: i.GetClosedAt().Time, URL: i.GetHTMLURL(),
	}
}

func edited(created, updated gh.Timestamp) time.Time {
	if updated.After(created.Time) {
		return updated.Time
	}
	return time.Time{}
}

func toComment(c *gh.IssueComment) forge.Comment {
	return forge.Comment{
		ID: c.GetID(), Author: toUser(c.GetUser()), Body: c.GetBody(), URL: c.GetHTMLURL(),
		Created: c.GetCreatedAt().Time, Edited: edited(c.GetCreatedAt(), c.GetUpdatedAt()),
	}
}

func toPull(p *gh.PullRequest) forge.Pull {
	head := p.GetHead()
	return forge.Pull{
		PullContent: forge.PullContent{Title: p.GetTitle(), Body: p.GetBody(), Draft: p.GetDraft()},
		Number:      p.GetNumber(), Author: toUser(p.GetUser()), URL: p.GetHTMLURL(),
		Open: p.GetState() == "open", Merged: p.GetMerged() || !p.GetMergedAt().IsZero(), // lists have only the time
		Head: head.GetRef(), HeadCommit: head.GetSHA(), HeadRepo: head.GetRepo().GetFullName(),
		Fork: isFork(head.GetRepo(), p.GetBase().GetRepo()), Base: p.GetBase().GetRef(),
		Created: p.GetCreatedAt().Time, Closed: p.GetClosedAt().Time,
	}
}

// isFork compares ids, which survive a renaming. A repository that is gone counts as a fork.
func isFork(head, base *gh.Repository) bool { return head == nil || head.GetID() != base.GetID() }

func toReview(r *gh.PullRequestReview) forge.Review {
	return forge.Review{
		ID: r.GetID(), Author: toUser(r.GetUser()), State: forge.ReviewState(strings.ToLower(r.GetState())),
		Body: r.GetBody(), Commit: r.GetCommitID(), Submitted: r.GetSubmittedAt().Time, URL: r.GetHTMLURL(),
	}
}

func toReviewComment(c *gh.PullRequestComment) forge.ReviewComment {
	comment := forge.ReviewComment{
		Comment: forge.Comment{
			ID: c.GetID(), Author: toUser(c.GetUser()), Body: c.GetBody(), URL: c.GetHTMLURL(),
			Created: c.GetCreatedAt().Time, Edited: edited(c.GetCreatedAt(), c.GetUpdatedAt()),
		},
		Review: c.GetPullRequestReviewID(), Thread: cmp.Or(c.GetInReplyTo(), c.GetID()),
		Path: c.GetPath(), Commit: c.GetCommitID(), OldSide: c.GetSide() == "LEFT", DiffHunk: c.GetDiffHunk(),
	}
	switch {
	case c.GetSubjectType() == "file":
	case c.GetLine() == 0 && c.GetOriginalLine() != 0:
		comment.Outdated, comment.Commit = true, c.GetOriginalCommitID()
		comment.StartLine, comment.Line = cmp.Or(c.GetOriginalStartLine(), c.GetOriginalLine()), c.GetOriginalLine()
	default:
		comment.StartLine, comment.Line = cmp.Or(c.GetStartLine(), c.GetLine()), c.GetLine()
	}
	return comment
}

func isFailure(conclusion string) bool { return conclusion == "failure" || conclusion == "timed_out" }

func toRun(r *gh.WorkflowRun) forge.CIRun {
	run := forge.CIRun{
		ID: r.GetID(), Attempt: max(r.GetRunAttempt(), 1), Name: r.GetName(), Workflow: r.GetWorkflowID(), Trigger: r.GetEvent(),
		Commit: r.GetHeadSHA(), Branch: r.GetHeadBranch(), URL: r.GetHTMLURL(),
		HeadRepo: r.GetHeadRepository().GetFullName(), Fork: isFork(r.GetHeadRepository(), r.GetRepository()),
	}
	switch {
	case r.GetStatus() != "completed":
		run.State = forge.CIRunning
	case r.GetConclusion() == "success":
		run.State = forge.CIPassed
	case isFailure(r.GetConclusion()):
		run.State = forge.CIFailed
	default:
		run.State = forge.CIOther
	}
	return run
}
