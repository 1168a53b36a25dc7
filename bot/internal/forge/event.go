package forge

// EventKind says what happened.
type EventKind string

// The kinds, each with the fields of Event that it fills besides Name, Repo and Sender.
const (
	IssueLabeled    EventKind = "issue_labeled"    // Number, Issue (as it was labelled), Label if the forge names it
	IssueClosed     EventKind = "issue_closed"     // Number, Issue
	CommentCreated  EventKind = "comment_created"  // Number, Issue (see IsPull), Comment
	ReviewSubmitted EventKind = "review_submitted" // Number, Pull, Review (with no ID on Gitea)
	ReviewCommented EventKind = "review_commented" // Number, Pull, ReviewComment
	CICompleted     EventKind = "ci_completed"     // Run, and Number if the forge names a pull request
	PullClosed      EventKind = "pull_closed"      // Number, Pull
	PullPushed      EventKind = "pull_pushed"      // Number, Pull
	Dispatched      EventKind = "dispatched"       // Ref, Inputs
	OtherEvent      EventKind = "other"            // only Name, and Repo.FullName if there is one
)

// Event is something that happened on a forge.
type Event struct {
	Kind   EventKind
	Name   string // in the forge's words, for messages: "issues.edited"
	Repo   Repository
	Sender User
	Number int // of the issue or pull request

	Issue         Issue
	Label         string
	Comment       Comment
	Pull          Pull
	Review        Review
	ReviewComment ReviewComment
	Run           CIRun
	Ref           string // such as refs/heads/main
	Inputs        map[string]string
}
