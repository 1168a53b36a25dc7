package fakegithub

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Event is what GitHub gives a workflow. The fake starts nothing with it.
type Event struct {
	Name    string // for GITHUB_EVENT_NAME
	Payload []byte // for the file at GITHUB_EVENT_PATH

	Number int    // of the issue or pull request, if there is one
	ID     int64  // of the comment, review or CI run
	Commit string // that a push or a merge made
}

func (s *Server) event(name, action, who string, payload object) Event {
	payload["repository"], payload["sender"] = s.repoJSON(false), s.userJSON(who)
	if action != "" {
		payload["action"] = action
	}
	return Event{Name: name, Payload: s.encode(payload)}
}

// issueEvent is a pull_request event for a pull request.
func (s *Server) issueEvent(action, who string, issue *Issue, payload object) Event {
	name := "issues"
	if issue.Pull == nil {
		payload["issue"] = s.issueJSON(issue)
	} else {
		name, payload["number"], payload["pull_request"] = "pull_request", issue.Number, s.fullPullJSON(issue)
	}
	return s.event(name, action, who, payload).about(issue, 0)
}

func (e Event) about(issue *Issue, id int64) Event {
	e.Number, e.ID = issue.Number, id
	return e
}

// OpenIssue opens an issue. An empty body is sent as null. A login that ends in [bot] is a bot's,
// here and in the other methods.
func (s *Server) OpenIssue(who, title, body string) Event {
	defer s.lock()()
	return s.issueEvent("opened", who, s.addIssue(who, title, body, nil), object{})
}

// EditIssue changes the title and the body. A title of "" stays as it is.
func (s *Server) EditIssue(who string, number int, title, body string) Event {
	defer s.lock()()
	issue := s.mustFind(number)
	changes := object{"title": object{"from": issue.Title}, "body": object{"from": issue.Body}}
	s.edit(issue, who, cmp.Or(title, issue.Title), body)
	return s.issueEvent("edited", who, issue, object{"changes": changes})
}

// Block marks an issue as blocked by another.
func (s *Server) Block(number, by int) {
	defer s.lock()()
	issue := s.mustFind(number)
	issue.BlockedBy = append(issue.BlockedBy, s.mustFind(by).Number)
}

// Label adds a label. If it is there already, it is taken off first, as a person would have to.
func (s *Server) Label(who string, number int, label string) Event {
	defer s.lock()()
	issue := s.mustFind(number)
	s.unlabel(issue, who, label)
	issue.Labels = append(issue.Labels, label)
	s.record(issue, who, "labeled", "", label)
	return s.issueEvent("labeled", who, issue, object{"label": s.labelJSON(label)})
}

// Unlabel takes a label off.
func (s *Server) Unlabel(who string, number int, label string) Event {
	defer s.lock()()
	issue := s.mustFind(number)
	s.unlabel(issue, who, label)
	return s.issueEvent("unlabeled", who, issue, object{"label": s.labelJSON(label)})
}

func (s *Server) unlabel(issue *Issue, who, label string) {
	if i := slices.Index(issue.Labels, label); i >= 0 {
		issue.Labels = slices.Delete(issue.Labels, i, i+1)
		s.record(issue, who, "unlabeled", "", label)
	}
}

// Comment adds to the conversation of an issue or a pull request.
func (s *Server) Comment(who string, number int, body string) Event {
	defer s.lock()()
	issue := s.mustFind(number)
	return s.commentEvent("created", who, issue, s.addComment(issue, who, body))
}

func (s *Server) commentEvent(action, who string, issue *Issue, comment *Comment) Event {
	return s.event("issue_comment", action, who, object{"issue": s.issueJSON(issue), "comment": s.commentJSON(issue, comment)}).about(issue, comment.ID)
}

func (s *Server) inlineEvent(action, who string, issue *Issue, comment *InlineComment) Event {
	return s.event("pull_request_review_comment", action, who, object{"pull_request": s.pullJSON(issue), "comment": s.inlineJSON(issue, comment)}).about(issue, comment.ID)
}

// EditComment changes a comment of a conversation or of a review.
func (s *Server) EditComment(who string, id int64, body string) Event {
	defer s.lock()()
	if issue, inline := s.findInline(id); inline != nil {
		s.editComment(&inline.Comment, body)
		return s.inlineEvent("edited", who, issue, inline)
	}
	issue, comment := s.mustFindComment(id)
	s.editComment(comment, body)
	return s.commentEvent("edited", who, issue, comment)
}

// DeleteComment removes a comment of a conversation.
func (s *Server) DeleteComment(who string, id int64) Event {
	defer s.lock()()
	issue, comment := s.mustFindComment(id)
	issue.Comments = slices.DeleteFunc(issue.Comments, func(c *Comment) bool { return c == comment })
	return s.commentEvent("deleted", who, issue, comment)
}

func (s *Server) mustFindComment(id int64) (*Issue, *Comment) {
	issue, comment := s.findComment(id)
	if comment == nil {
		s.t.Fatalf("fakegithub: there is no comment %d", id)
	}
	return issue, comment
}

// Review submits a review, whose state is approved, changes_requested or commented.
func (s *Server) Review(who string, number int, state, body string, comments ...Inline) Event {
	defer s.lock()()
	issue := s.mustFindPull(number)
	if !slices.Contains([]string{"approved", "changes_requested", "commented"}, strings.ToLower(state)) {
		s.t.Fatalf("fakegithub: %q is not the state of a review", state)
	}
	first := len(issue.Inline)
	for _, c := range comments {
		issue.Inline = append(issue.Inline, &InlineComment{
			Comment: s.newComment(issue, who, c.Body), Path: c.Path, StartLine: c.StartLine, Line: c.Line, Commit: issue.HeadCommit,
		})
	}
	review := s.addReview(issue, who, strings.ToUpper(state), body)
	for _, c := range issue.Inline[first:] {
		c.Review, c.Updated = review.ID, review.Submitted
	}
	payload := s.reviewJSON(issue, review)
	payload["state"], payload["body"] = strings.ToLower(state), orNull(body) // unlike REST
	return s.event("pull_request_review", "submitted", who, object{"pull_request": s.pullJSON(issue), "review": payload}).about(issue, review.ID)
}

// Reply answers in the thread of an inline comment.
func (s *Server) Reply(who string, comment int64, body string) Event {
	defer s.lock()()
	issue, root := s.findInline(comment)
	if root == nil {
		s.t.Fatalf("fakegithub: there is no inline comment %d", comment)
	} else if root.ReplyTo != 0 {
		_, root = s.findInline(root.ReplyTo)
	}
	s.sync()
	return s.inlineEvent("created", who, issue, s.addReply(issue, root, who, body))
}

// Push commits files to a branch; a new branch starts from the default one. Empty content deletes.
// The event is that of the branch's open pull request, if it has one.
func (s *Server) Push(who, branch, message string, files map[string]string) Event {
	defer s.lock()()
	ref, refs := heads+branch, s.sync()
	commit := s.commit(who, cmp.Or(refs[ref], refs[heads+s.DefaultBranch]), message, files)
	s.git("", "update-ref", ref, commit, refs[ref])
	s.sync()
	event := s.event("push", "", who, object{"ref": ref, "before": cmp.Or(refs[ref], strings.Repeat("0", len(commit))), "after": commit})
	for _, issue := range s.issues {
		if issue.Pull != nil && issue.Open && !issue.Fork && issue.Head == branch {
			event = s.issueEvent("synchronize", who, issue, object{"before": refs[ref], "after": commit})
		}
	}
	event.Commit = commit
	return event
}

// DeleteBranch deletes a branch, which closes its pull request.
func (s *Server) DeleteBranch(who, branch string) Event {
	defer s.lock()()
	s.git("", "update-ref", "-d", heads+branch)
	s.sync()
	return s.event("delete", "", who, object{"ref": branch, "ref_type": "branch"})
}

// OpenPull opens a pull request from a branch into the default one.
func (s *Server) OpenPull(who, branch, title, body string) Event {
	defer s.lock()()
	issue := s.addIssue(who, title, body, &Pull{Head: branch, Base: s.DefaultBranch})
	if s.sync(); !issue.Open {
		s.t.Fatalf("fakegithub: there is no branch %q", branch)
	}
	return s.issueEvent("opened", who, issue, object{})
}

// OpenForkPull opens a pull request from a fork. Its commit is here only as refs/pull/N/head.
func (s *Server) OpenForkPull(who, branch, title string, files map[string]string) Event {
	defer s.lock()()
	commit := s.commit(who, s.sync()[heads+s.DefaultBranch], title, files)
	issue := s.addIssue(who, title, "", &Pull{Head: branch, HeadCommit: commit, Base: s.DefaultBranch, Fork: true})
	s.sync()
	return s.issueEvent("opened", who, issue, object{})
}

// Close closes an issue, or a pull request without merging it.
func (s *Server) Close(who string, number int) Event {
	defer s.lock()()
	s.sync()
	issue := s.mustFind(number)
	s.close(issue, who)
	return s.issueEvent("closed", who, issue, object{})
}

var closing = regexp.MustCompile(`(?i)\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? +#(\d+)`)

// Merge merges a pull request, and closes the issues that its description or commits say it closes.
func (s *Server) Merge(who string, number int) Event { return s.merge(who, number, false) }

// Squash is Merge as one commit, whose only parent is the base.
func (s *Server) Squash(who string, number int) Event { return s.merge(who, number, true) }

func (s *Server) merge(who string, number int, squash bool) Event {
	defer s.lock()()
	issue := s.mustFindPull(number)
	said := issue.Body + "\n" + s.git("", "log", "--format=%B", issue.BaseCommit+".."+issue.HeadCommit)
	tree := s.git("", "merge-tree", "--write-tree", issue.BaseCommit, issue.HeadCommit)
	parents := []string{issue.BaseCommit, issue.HeadCommit}
	if squash {
		parents = parents[:1]
	}
	commit := s.commitTree(who, tree, fmt.Sprintf("Merge pull request #%d", number), parents...)
	s.git("", "update-ref", heads+issue.Base, commit, issue.BaseCommit)
	issue.Merged = true
	s.close(issue, who)
	for _, match := range closing.FindAllStringSubmatch(said, -1) {
		n, _ := strconv.Atoi(match[1])
		if other := s.find(n); other != nil && other.Open && issue.Base == s.DefaultBranch {
			s.close(other, who)
		}
	}
	event := s.issueEvent("closed", who, issue, object{})
	event.Commit = commit
	return event
}

// FinishRun adds a CI run. The sender is the Maintainer.
func (s *Server) FinishRun(run Run) Event {
	defer s.lock()()
	run.ID, run.Finished = s.nextID(), s.now()
	run.Name, run.Job, run.Conclusion = cmp.Or(run.Name, "CI"), cmp.Or(run.Job, "test"), cmp.Or(run.Conclusion, "failure")
	run.Branch = cmp.Or(run.Branch, s.DefaultBranch)
	if run.Commit = cmp.Or(run.Commit, s.sync()[heads+run.Branch]); run.Commit == "" {
		s.t.Fatalf("fakegithub: there is no branch %q", run.Branch)
	}
	s.runs = append(s.runs, &run)
	event := s.event("workflow_run", "completed", Maintainer, object{"workflow_run": s.runJSON(&run)})
	event.ID = run.ID
	return event
}

// Dispatch starts a workflow by hand, on the default branch.
func (s *Server) Dispatch(who string, inputs map[string]string) Event {
	defer s.lock()()
	return s.event("workflow_dispatch", "", who, object{"ref": heads + s.DefaultBranch, "inputs": inputs, "workflow": ".github/workflows/pullwright.yml"})
}
