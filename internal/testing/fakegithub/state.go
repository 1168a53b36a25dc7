package fakegithub

import (
	"encoding/json"
	"slices"
	"time"
)

// State is a copy of all that the fake holds.
type State struct {
	Issues   []Issue
	Pulls    []Issue // each has a Pull
	Runs     []Run
	Statuses []Status
	Refs     map[string]string
	Requests []Request
}

// Issue is an issue, or a pull request if it has a Pull.
type Issue struct {
	Number                           int
	Title, Body, Author              string
	Labels                           []string
	Open                             bool
	Created, Updated, Edited, Closed time.Time
	Comments                         []*Comment
	History                          []Change
	BlockedBy                        []int
	*Pull                            `json:",omitempty"`
}

// Change is an entry of an issue's history.
type Change struct {
	ID           int64
	Event, Actor string // "labeled", "unlabeled", "renamed" or "closed"
	From, To     string // the label is in To
	At           time.Time
}

// Pull is what only a pull request has.
type Pull struct {
	Head, HeadCommit string
	Base, BaseCommit string
	Fork             bool
	Draft, Merged    bool
	Reviewers        []string // who was asked: logins, and teams as OWNER/TEAM
	Reviews          []*Review
	Inline           []*InlineComment
}

// Comment is a message.
type Comment struct {
	ID                       int64
	Author, Body             string
	Created, Updated, Edited time.Time
	Versions                 []string // every body that it has had
}

// Review is a submitted review.
type Review struct {
	ID                          int64
	Author, State, Body, Commit string
	Submitted                   time.Time
}

// Inline is a review's comment on a file. Line 0 means the whole file, and StartLine is optional.
type Inline struct {
	Path            string
	StartLine, Line int
	Body            string
}

// InlineComment is a comment in a review's thread.
type InlineComment struct {
	Comment
	Review, ReplyTo int64
	Path, Commit    string
	StartLine, Line int
	Outdated        bool // a later commit changed its lines
}

// Run is a finished run of a CI workflow, with one job.
type Run struct {
	ID         int64
	Name       string // default CI
	Branch     string // default the default branch
	Commit     string // default the branch's tip
	Conclusion string // default failure
	Job        string // default test
	Log        string
	LogExpired bool
	Fork       bool
	Finished   time.Time
}

// Status is a commit status.
type Status struct{ Commit, Context, State, Description string }

// State returns a copy of everything.
func (s *Server) State() State {
	defer s.lock()()
	state := State{Refs: s.sync(), Statuses: slices.Clone(s.statuses)}
	for _, issue := range s.issues {
		if issue.Pull == nil {
			state.Issues = append(state.Issues, s.copyOf(issue))
		} else {
			state.Pulls = append(state.Pulls, s.copyOf(issue))
		}
	}
	for _, run := range s.runs {
		state.Runs = append(state.Runs, *run)
	}
	state.Requests = s.copyRequests()
	return state
}

// Issue returns a copy of an issue or a pull request.
func (s *Server) Issue(number int) Issue {
	defer s.lock()()
	issue := s.mustFind(number)
	if issue.Pull != nil {
		s.sync()
	}
	return s.copyOf(issue)
}

// Pulls returns copies of the pull requests, oldest first.
func (s *Server) Pulls() []Issue { return s.State().Pulls }

func (s *Server) copyOf(issue *Issue) (copied Issue) {
	s.check(json.Unmarshal(s.encode(issue), &copied))
	return copied
}

func (s *Server) encode(value any) []byte {
	data, err := json.Marshal(value)
	s.check(err)
	return data
}

// check reports a fault of the fake itself. It may run outside the test's goroutine.
func (s *Server) check(err error) {
	if err != nil {
		s.t.Errorf("fakegithub: %v", err)
	}
}

func (s *Server) find(number int) *Issue {
	if number < 1 || number > len(s.issues) {
		return nil
	}
	return s.issues[number-1]
}

func (s *Server) mustFind(number int) *Issue {
	issue := s.find(number)
	if issue == nil {
		s.t.Fatalf("fakegithub: there is no #%d", number)
	}
	return issue
}

func (s *Server) mustFindPull(number int) *Issue {
	issue := s.mustFind(number)
	if issue.Pull == nil {
		s.t.Fatalf("fakegithub: #%d is not a pull request", number)
	}
	s.sync()
	return issue
}

func (s *Server) findComment(id int64) (*Issue, *Comment) {
	for _, issue := range s.issues {
		if i := slices.IndexFunc(issue.Comments, func(c *Comment) bool { return c.ID == id }); i >= 0 {
			return issue, issue.Comments[i]
		}
	}
	return nil, nil
}

func (s *Server) findInline(id int64) (*Issue, *InlineComment) {
	for _, issue := range s.issues {
		if issue.Pull == nil {
			continue
		}
		if i := slices.IndexFunc(issue.Inline, func(c *InlineComment) bool { return c.ID == id }); i >= 0 {
			return issue, issue.Inline[i]
		}
	}
	return nil, nil
}

func (s *Server) addIssue(author, title, body string, pull *Pull) *Issue {
	now := s.now()
	issue := &Issue{Number: len(s.issues) + 1, Title: title, Body: body, Author: author, Open: true, Created: now, Updated: now, Pull: pull}
	s.issues = append(s.issues, issue)
	return issue
}

func (s *Server) record(issue *Issue, actor, event, from, to string) {
	issue.Updated = s.now()
	issue.History = append(issue.History, Change{s.nextID(), event, actor, from, to, issue.Updated})
}

func (s *Server) edit(issue *Issue, actor, title, body string) {
	if title != issue.Title {
		s.record(issue, actor, "renamed", issue.Title, title)
	}
	if body != issue.Body {
		issue.Updated = s.now()
		issue.Edited = issue.Updated
	}
	issue.Title, issue.Body = title, body
}

func (s *Server) close(issue *Issue, actor string) {
	s.record(issue, actor, "closed", "", "")
	issue.Open, issue.Closed = false, issue.Updated
}

func (s *Server) newComment(issue *Issue, author, body string) Comment {
	issue.Updated = s.now()
	return Comment{ID: s.nextID(), Author: author, Body: body, Created: issue.Updated, Updated: issue.Updated, Versions: []string{body}}
}

func (s *Server) addComment(issue *Issue, author, body string) *Comment {
	comment := s.newComment(issue, author, body)
	issue.Comments = append(issue.Comments, &comment)
	return &comment
}

func (s *Server) editComment(comment *Comment, body string) {
	now := s.now()
	comment.Body, comment.Updated, comment.Edited, comment.Versions = body, now, now, append(comment.Versions, body)
}

func (s *Server) addReview(issue *Issue, author, state, body string) *Review {
	review := &Review{ID: s.nextID(), Author: author, State: state, Body: body, Commit: issue.HeadCommit, Submitted: s.now()}
	issue.Reviews, issue.Updated = append(issue.Reviews, review), review.Submitted
	return review
}

// addReply also adds the empty review that GitHub wraps a reply in.
func (s *Server) addReply(issue *Issue, root *InlineComment, author, body string) *InlineComment {
	reply := *root
	reply.Comment, reply.ReplyTo = s.newComment(issue, author, body), root.ID
	reply.Review = s.addReview(issue, author, "COMMENTED", "").ID
	issue.Inline = append(issue.Inline, &reply)
	return &reply
}
