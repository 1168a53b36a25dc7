package github

import (
	"cmp"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	gh "github.com/google/go-github/v62/github"

	"github.com/pullwright/pullwright/bot/internal/forge"
	"github.com/pullwright/pullwright/internal/text"
)

const (
	tokenFix   = "give a valid token in GITHUB_TOKEN, or run `gh auth login`; an App's token lasts one hour"
	addressFix = "check GITHUB_API_URL and GITHUB_SERVER_URL"
	maxCause   = 400
)

// errNoDrafts never leaves this package.
var errNoDrafts = errors.New("drafts are not available")

// refusals are told apart only by their wording.
var refusals = []struct {
	words string
	kind  error
	fix   string
}{
	{"not permitted to create or approve", forge.ErrPullsDisabled, `turn on "Allow GitHub Actions to create and approve pull requests" under Settings > Actions > General (in the organisation too, if it is greyed out), or give the Action another token`},
	{"a pull request already exists", forge.ErrExists, "update that one, or use another branch"},
	{"no commits between", forge.ErrNoCommits, "push a commit to the branch first"},
	{"draft pull requests are not supported", errNoDrafts, ""},
	{"is too long", forge.ErrTooLong, "shorten it"},
	{"head invalid", forge.ErrNotFound, "push the branch first"},
	{"base invalid", forge.ErrNotFound, "name a base branch that exists on GitHub"},
	{"was archived", forge.ErrPermission, "unarchive the repository"},
	{"is locked", forge.ErrPermission, "unlock the conversation"},
	{"saml enforcement", forge.ErrPermission, "authorise the token for the organisation's single sign-on"},
}

// explain words a failed try, and returns the pause that the server asks for, if it does.
func (c *Client) explain(a action, err error) (*forge.Error, time.Duration) {
	response, message := reply(err) //nolint:bodyclose // go-github has closed it
	if response == nil {
		return c.unanswered(a, err), 0
	}
	message = c.auth.hide(message)
	status, lower := response.StatusCode, strings.ToLower(message)
	failure := &forge.Error{Op: a.what, Cause: fmt.Sprintf("GitHub answered %d (%s)", status, text.Line(cmp.Or(message, http.StatusText(status)), maxCause))}
	pause := askedPause(response.Header)
	as := func(kind error, fix string) *forge.Error {
		failure.Kind, failure.Fix = kind, fix
		return failure
	}
	if status >= http.StatusInternalServerError || status == http.StatusRequestTimeout {
		return as(forge.ErrUnavailable, "try again later"), pause
	}
	if status == http.StatusTooManyRequests || strings.Contains(lower, "submitted too quickly") ||
		status == http.StatusForbidden && (pause > 0 || strings.Contains(lower, "rate limit")) {
		pause = cmp.Or(pause, time.Minute)
		return as(forge.ErrRateLimited, "try again in "+pause.Round(time.Second).String()), pause
	}
	for _, refusal := range refusals {
		if strings.Contains(lower, refusal.words) {
			return as(refusal.kind, refusal.fix), 0
		}
	}
	switch status {
	case http.StatusUnauthorized:
		return as(forge.ErrBadToken, tokenFix), 0
	case http.StatusForbidden:
		return as(forge.ErrPermission, "the token needs `"+cmp.Or(a.permission, "metadata: read")+"`: add that to the workflow's `permissions`, or to the token or App"), 0
	case http.StatusNotFound, http.StatusGone:
		return as(forge.ErrNotFound, "check that it exists, and that the token has access to "+c.owner+"/"+c.name), 0
	}
	return failure, 0
}

// unanswered explains a try that got no reply in GitHub's format.
func (c *Client) unanswered(a action, err error) *forge.Error {
	if failure, ok := errors.AsType[*forge.Error](err); ok { // there was no token to be had
		return failure
	}
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err // its URL may be that of a signed download
	}
	failure := &forge.Error{Op: a.what, Cause: c.base.Host + ": " + text.Line(err.Error(), maxCause), Fix: addressFix}
	_, notJSON := errors.AsType[*json.SyntaxError](err)
	_, otherJSON := errors.AsType[*json.UnmarshalTypeError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case notJSON || otherJSON:
		failure.Cause = c.base.String() + " does not answer like GitHub's API"
	case untrusted:
		failure.Fix = "add the server's certificate authority to this machine"
	case !errors.Is(err, errRedirect):
		failure.Kind, failure.Fix = forge.ErrUnavailable, "check the network and GITHUB_API_URL, then try again"
	}
	return failure
}

// reply digs the response and its words out of go-github's several errors.
func reply(err error) (*http.Response, string) {
	if e, ok := errors.AsType[*gh.RateLimitError](err); ok {
		return e.Response, cmp.Or(e.Message, "rate limit exceeded")
	}
	if e, ok := errors.AsType[*gh.AbuseRateLimitError](err); ok {
		return e.Response, "secondary rate limit: " + e.Message
	}
	if e, ok := errors.AsType[*gh.TwoFactorAuthError](err); ok {
		return e.Response, e.Message
	}
	e, ok := errors.AsType[*gh.ErrorResponse](err)
	if !ok {
		return nil, ""
	}
	message := e.Message
	for _, detail := range e.Errors {
		message += ": " + cmp.Or(detail.Message, detail.Field+" "+detail.Code)
	}
	return e.Response, message
}

// askedPause reads Retry-After, or else the end of a spent limit. Times count from the server's
// own Date, so this machine's clock may be wrong.
func askedPause(header http.Header) time.Duration {
	now, err := http.ParseTime(header.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	if seconds, err := strconv.ParseInt(header.Get("Retry-After"), 10, 32); err == nil {
		return max(time.Duration(seconds)*time.Second, time.Second)
	}
	if at, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return max(at.Sub(now), time.Second)
	}
	if reset, err := strconv.ParseInt(header.Get("X-RateLimit-Reset"), 10, 64); err == nil && header.Get("X-RateLimit-Remaining") == "0" {
		return max(time.Unix(reset+1, 0).Sub(now), time.Second)
	}
	return 0
}
