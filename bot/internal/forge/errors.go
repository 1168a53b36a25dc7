package forge

import "errors"

// The kinds of failure, for errors.Is.
var (
	ErrBadToken      = errors.New("the token is missing, wrong or expired")
	ErrPermission    = errors.New("the token lacks a permission")
	ErrPullsDisabled = errors.New("a setting forbids this token to open pull requests")
	ErrNotFound      = errors.New("not found")
	ErrExists        = errors.New("the pull request exists already")
	ErrNoCommits     = errors.New("the branch has no commits beyond its base")
	ErrTooLong       = errors.New("the text is too long")
	ErrRateLimited   = errors.New("the rate limit is spent")
	ErrUnavailable   = errors.New("the forge is not answering")
	ErrEditsUnknown  = errors.New("the forge does not tell when the issue was edited")
)

// Error is a refusal or a fault, worded for the person who can mend it.
type Error struct {
	Kind  error  // one of the Err values, or nil
	Op    string // such as "open a pull request"
	Cause string
	Fix   string // may be ""
}

func (e *Error) Error() string {
	message := "cannot " + e.Op + ": " + e.Cause
	if e.Fix != "" {
		message += "; " + e.Fix
	}
	return message
}

func (e *Error) Unwrap() error { return e.Kind }
