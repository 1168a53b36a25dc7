package gitea

import (
	"cmp"
	"hash/crc32"
	"strings"
	"time"

	sdk "code.gitea.io/sdk/gitea"

	"github.com/pullwright/pullwright/bot/internal/forge"
)

// Accounts of the server's own have ids under 1. This one stands in for those that were deleted.
const ghostID = -1

func each[From, To any](items []From, convert func(From) To) []To {
	var converted []To
	for _, item := range items {
		converted = append(converted, convert(item))
	}
	return converted
}

func toUser(u *sdk.User) forge.User {
	if u == nil || u.ID == 0 || u.ID == ghostID {
		return forge.User{}
	}
	return forge.User{Login: u.UserName, Bot: u.ID < 0}
}

func toRepository(r *sdk.Repository) forge.Repository {
	return forge.Repository{FullName: r.FullName, DefaultBranch: r.DefaultBranch, CloneURL: r.CloneURL, WebURL: r.HTMLURL, Private: r.Private}
}

func toIssue(i *sdk.Issue) forge.Issue {
	return forge.Issue{
		Number: int(i.Index), Title: i.Title, Body: withoutFrontMatter(i.Body), Author: toUser(i.Poster), URL: i.HTMLURL,
		Labels: each(i.Labels, func(l *sdk.Label) string { return cmp.Or(l, &sdk.Label{}).Name }),
		Open:   i.State == sdk.StateOpen, IsPull: i.PullRequest != nil, Created: i.Created.UTC(), Updated: i.Updated.UTC(),
		Closed: cmp.Or(i.Closed, &time.Time{}).UTC(),
	}
}

func toComment(c *sdk.Comment) forge.Comment {
	if c == nil {
		return forge.Comment{}
	}
	comment := forge.Comment{ID: c.ID, Author: toUser(c.Poster), Body: withoutFrontMatter(c.Body), URL: c.HTMLURL, Created: c.Created.UTC()}
	if c.Updated.After(c.Created) {
		comment.Edited = c.Updated.UTC()
	}
	return comment
}

func toPull(p *sdk.PullRequest) forge.Pull {
	if p == nil {
		return forge.Pull{}
	}
	head, base := cmp.Or(p.Head, &sdk.PRBranchInfo{}), cmp.Or(p.Base, &sdk.PRBranchInfo{})
	pull := forge.Pull{
		PullContent: forge.PullContent{Title: p.Title, Body: p.Body, Draft: p.Draft},
		Number:      int(p.Index), Author: toUser(p.Poster), URL: p.HTMLURL, Open: p.State == sdk.StateOpen, Merged: p.HasMerged,
		// The head's ref becomes refs/pull/N/head once the branch is deleted. Its label stays, and is "" for a
		// pull request that was pushed with AGit, which has no branch here.
		Head: head.Name, HeadCommit: head.Sha, HeadRepo: cmp.Or(head.Repository, &sdk.Repository{}).FullName,
		Fork: head.Repository == nil || head.RepoID != base.RepoID || head.Name == "", Base: base.Ref,
		Created: cmp.Or(p.Created, &time.Time{}).UTC(),
	}
	if p.Draft {
		pull.Title = strings.TrimPrefix(p.Title, draftPrefix)
	}
	if !pull.Open {
		pull.Closed = cmp.Or(p.Closed, &time.Time{}).UTC()
	}
	return pull
}

func toReview(r submitted) forge.Review {
	review := forge.Review{
		ID: r.ID, Author: toUser(r.Reviewer), State: verdicts[r.State], Body: withoutFrontMatter(r.Body),
		Commit: r.CommitID, Submitted: r.entry.Created.UTC(), URL: r.HTMLURL,
	}
	if r.Dismissed {
		review.State = forge.Dismissed
	}
	return review
}

// comment leaves Thread to the caller. The website files a reply under the review that it answers, whoever
// wrote it, so what came after a review was submitted is no part of it.
func (r submitted) comment(c *sdk.PullReviewComment) forge.ReviewComment {
	line := int(cmp.Or(c.LineNum, c.OldLineNum))
	comment := forge.ReviewComment{
		Comment: toComment(&sdk.Comment{ID: c.ID, Poster: c.Reviewer, Body: c.Body, HTMLURL: c.HTMLURL, Created: c.Created, Updated: c.Updated}),
		Path:    c.Path, StartLine: line, Line: line, OldSide: c.OldLineNum != 0, Commit: r.CommitID, Outdated: r.Stale, DiffHunk: c.DiffHunk,
	}
	if c.ID < r.entry.ID || r.entry.ID == 0 {
		comment.Review = r.ID
	}
	return comment
}

// toRun names a workflow by its file, since a run has neither its name nor an id of it. The path is FILE@REF.
func toRun(r *sdk.ActionWorkflowRun) forge.CIRun {
	file, _, _ := strings.Cut(r.Path, "@refs/")
	run := forge.CIRun{
		ID: r.ID, Attempt: int(max(r.RunAttempt, 1)), Name: file, Workflow: int64(crc32.ChecksumIEEE([]byte(file))),
		Trigger: strings.TrimSuffix(r.Event, "_sync"), Commit: r.HeadSha, Branch: r.HeadBranch, URL: r.HTMLURL,
		HeadRepo: cmp.Or(r.HeadRepository, r.Repository, &sdk.Repository{}).FullName,
	}
	switch {
	case r.Status != "completed":
		run.State = forge.CIRunning
	case r.Conclusion == "success":
		run.State = forge.CIPassed
	case r.Conclusion == "failure":
		run.State = forge.CIFailed
	default:
		run.State = forge.CIOther
	}
	return run
}
