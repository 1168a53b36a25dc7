// Package forge describes what the bot needs from a code host, in words that fit any of them.
//
// All text that comes from a forge is untrusted, and is passed on as it came, less what only that forge hides.
package forge

import (
	"context"
	"time"
)

// Forge is one repository on a code host. Lists are whole, and oldest first. Methods wait out
// rate limits and passing faults, never repeat a write that took effect, and are safe for
// concurrent use. Their errors match the Err values of this package where one fits.
type Forge interface {
	Watcher
	Repository(ctx context.Context) (Repository, error)
	// Self is the account that the token writes as.
	Self(ctx context.Context) (User, error)
	// CanWrite reports whether a user may push. It is false for a name that nobody has.
	CanWrite(ctx context.Context, login string) (bool, error)

	// Issue also reads the issue side of a pull request.
	Issue(ctx context.Context, number int) (Issue, error)
	LabelEvents(ctx context.Context, number int) ([]LabelEvent, error)
	// LastEdited is when an issue's title or body last changed, or zero if neither has. Where the
	// forge keeps that to itself, it is the latest that they can have, and comes with ErrEditsUnknown.
	LastEdited(ctx context.Context, number int) (time.Time, error)

	// Dependencies lists the issues of this repository that an issue is marked as blocked by. It is empty where
	// the forge or the repository has no such field.
	Dependencies(ctx context.Context, number int) ([]int, error)

	// Comments is the conversation of an issue or a pull request.
	Comments(ctx context.Context, number int) ([]Comment, error)
	CreateComment(ctx context.Context, number int, body string) (Comment, error)
	EditComment(ctx context.Context, id int64, body string) (Comment, error)

	// FindPull returns the open pull request from a branch of this repository, or else the latest
	// closed one, or else ErrNotFound.
	FindPull(ctx context.Context, branch string) (Pull, error)
	Pull(ctx context.Context, number int) (Pull, error)
	// CreatePull gives ErrExists if the branch has an open pull request. Where drafts are not
	// available it opens an ordinary one; the result's Draft tells.
	CreatePull(ctx context.Context, head, base string, content PullContent) (Pull, error)
	// UpdatePull sets title, body and draft state, with the same fallback as CreatePull.
	UpdatePull(ctx context.Context, number int, content PullContent) (Pull, error)
	// SetBase makes a pull request lead into another branch.
	SetBase(ctx context.Context, number int, base string) error
	// AddLabels keeps the labels that a pull request has.
	AddLabels(ctx context.Context, number int, labels []string) error
	// RequestReview asks a person, by login, or a team, as ORG/TEAM.
	RequestReview(ctx context.Context, number int, reviewer string) error

	// Reviews leaves out those that are not yet submitted.
	Reviews(ctx context.Context, number int) ([]Review, error)
	ReviewComments(ctx context.Context, number int) ([]ReviewComment, error)
	// Reply answers in a thread, which is a ReviewComment's Thread.
	Reply(ctx context.Context, number int, thread int64, body string) (ReviewComment, error)

	// SetStatus shows a verdict beside a commit's CI, in place of an earlier one.
	SetStatus(ctx context.Context, commit string, status Status) error
	// CIRuns lists the runs of a commit, finished or not.
	CIRuns(ctx context.Context, commit string) ([]CIRun, error)
	// FailedJobs returns the jobs that failed in a run's latest attempt, with their logs.
	FailedJobs(ctx context.Context, run int64) ([]Job, error)
}

// Repository is where the code lives.
type Repository struct {
	FullName      string // OWNER/REPO
	DefaultBranch string
	CloneURL      string // HTTP(S), without credentials
	WebURL        string
	Private       bool
}

// User is a person or a bot. A deleted account has no login.
type User struct {
	Login string
	Bot   bool
}

// Issue is an issue, or the issue side of a pull request.
type Issue struct {
	Number  int
	Title   string
	Body    string // "" if it has none
	Author  User
	Labels  []string
	Open    bool
	IsPull  bool
	Created time.Time
	Updated time.Time // moves with any activity; in an IssueLabeled event, the time of labelling
	Closed  time.Time // zero while it is open
	URL     string
}

// LabelEvent is a label being added or removed.
type LabelEvent struct {
	ID    int64
	Label string
	Added bool
	Actor User
	At    time.Time
}

// Comment is one message. Its times may be whole seconds, so order comments by ID.
type Comment struct {
	ID      int64
	Author  User
	Body    string
	Created time.Time
	Edited  time.Time // zero if it never was
	URL     string
}

// PullContent is the part of a pull request that the bot writes.
type PullContent struct {
	Title string
	Body  string
	Draft bool
}

// Pull is a pull request.
type Pull struct {
	PullContent
	Number     int
	Author     User
	Open       bool
	Merged     bool
	Head       string // a branch of HeadRepo
	HeadCommit string
	HeadRepo   string // OWNER/REPO; "" for a fork that was deleted
	Fork       bool   // HeadRepo is not this repository
	Base       string
	Created    time.Time
	Closed     time.Time // zero while it is open
	URL        string
}

// ReviewState is a reviewer's verdict.
type ReviewState string

// The verdicts.
const (
	Approved         ReviewState = "approved"
	ChangesRequested ReviewState = "changes_requested"
	Commented        ReviewState = "commented"
	Dismissed        ReviewState = "dismissed"
)

// Review is a verdict and its summary. Its inline comments carry its ID.
type Review struct {
	ID        int64
	Author    User
	State     ReviewState
	Body      string
	Commit    string
	Submitted time.Time
	URL       string
}

// ReviewComment is a comment on a file of a pull request.
type ReviewComment struct {
	Comment
	Review    int64
	Thread    int64 // the ID of the thread's first comment, which may be this one
	Path      string
	StartLine int // equal to Line for one line
	Line      int // in the file at Commit; 0 for a comment on the whole file
	Commit    string
	OldSide   bool // the lines are those of the base, which the pull request removes
	Outdated  bool // the lines have changed since Commit
	DiffHunk  string
}

// StatusContext names the bot's status among a commit's.
const StatusContext = "pullwright"

// Status is the bot's verdict on a commit. URL leads to the evidence.
type Status struct {
	Success     bool
	Description string
	URL         string
}

// State is the word that both forges have for the status.
func (s Status) State() string {
	if s.Success {
		return "success"
	}
	return "failure"
}

// CIState is how a CI run stands.
type CIState string

// The states. CIOther is an end that says nothing about the code: cancelled, skipped, waiting for
// approval or unable to start.
const (
	CIRunning CIState = "running"
	CIPassed  CIState = "passed"
	CIFailed  CIState = "failed"
	CIOther   CIState = "other"
)

// CIRun is one run of a workflow.
type CIRun struct {
	ID       int64
	Attempt  int
	Name     string // of the workflow
	Workflow int64  // the same for all runs of a workflow
	Trigger  string // such as "push" or "pull_request"
	State    CIState
	Commit   string
	Branch   string // of HeadRepo
	HeadRepo string
	Fork     bool // HeadRepo is not this repository
	URL      string
}

// Job is a failed job of a CI run.
type Job struct {
	ID   int64
	Name string
	Step string // the first step that failed, if the forge tells
	Log  string // the end of the log, without time stamps; "" if it has expired
	URL  string
}
