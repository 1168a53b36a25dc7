package gitea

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

	sdk "code.gitea.io/sdk/gitea"

	"github.com/pullwright/pullwright/bot/internal/forge"
	"github.com/pullwright/pullwright/internal/text"
)

const (
	tokenFix   = "give a valid access token in GITEA_TOKEN"
	addressFix = "check forge.url"
	maxCause   = 400
)

var (
	// errScope is a refusal of the token, where its account might be allowed.
	errScope = fmt.Errorf("%w: a scope", forge.ErrPermission)
	// errNotOffered is the answer of a route that does not apply to this repository.
	errNotOffered = fmt.Errorf("%w here", forge.ErrNotFound)
)

// explain words a failed try, and returns the pause that the server asks for, if it does.
func (c *Client) explain(what string, response *sdk.Response, err error) (*forge.Error, time.Duration) {
	if response == nil || response.StatusCode/100 == 2 {
		return c.unanswered(what, err), 0
	}
	status, message := response.StatusCode, err.Error()
	if strings.HasPrefix(message, "unknown API error") { // the SDK's words for a page that is not JSON
		message = ""
	}
	if c.token != "" {
		message = strings.ReplaceAll(message, c.token, "***")
	}
	failure := &forge.Error{Op: what, Cause: fmt.Sprintf("Gitea answered %d (%s)", status, text.Line(cmp.Or(message, http.StatusText(status)), maxCause))}
	seconds, _ := strconv.ParseInt(response.Header.Get("Retry-After"), 10, 32) // 0 if it is absent
	pause := time.Duration(max(seconds, 0)) * time.Second
	switch {
	case status >= http.StatusInternalServerError || status == http.StatusRequestTimeout:
		failure.Kind, failure.Fix = forge.ErrUnavailable, "try again later"
		return failure, pause
	case status == http.StatusTooManyRequests:
		pause = cmp.Or(pause, time.Minute)
		failure.Kind, failure.Fix = forge.ErrRateLimited, "try again in "+pause.String()
		return failure, pause
	case status == http.StatusUnauthorized:
		failure.Kind, failure.Fix = forge.ErrBadToken, tokenFix
	case status == http.StatusForbidden && strings.Contains(message, "scope"):
		failure.Kind, failure.Fix = errScope, "make a token with write:repository, write:issue, read:user and read:organization"
	case status == http.StatusForbidden && strings.Contains(message, "should be the owner"):
		failure.Kind, failure.Fix = forge.ErrPermission, "put the token's account in a team with administrator access to "+c.owner+"/"+c.name
	case status == http.StatusForbidden:
		failure.Kind, failure.Fix = forge.ErrPermission, "give the token's account write access to "+c.owner+"/"+c.name
	case status == http.StatusLocked:
		failure.Kind, failure.Fix = forge.ErrPermission, "unarchive the repository"
	case status == http.StatusNotFound:
		failure.Kind, failure.Fix = forge.ErrNotFound, "check forge.url, that it exists, and that the token has access to "+c.owner+"/"+c.name
	case status == http.StatusMethodNotAllowed:
		failure.Kind = errNotOffered
	case status == http.StatusConflict && strings.Contains(message, "pull request already exists"):
		failure.Kind, failure.Fix = forge.ErrExists, "update that one, or use another branch"
	case status == http.StatusRequestEntityTooLarge:
		failure.Kind, failure.Fix = forge.ErrTooLong, "raise the limit of the proxy in front of the server"
	}
	return failure, 0
}

// unanswered explains a try that got no reply in Gitea's format.
func (c *Client) unanswered(what string, err error) *forge.Error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	failure := &forge.Error{Op: what, Cause: c.site + ": " + text.Line(err.Error(), maxCause), Fix: addressFix}
	_, notJSON := errors.AsType[*json.SyntaxError](err)
	_, otherJSON := errors.AsType[*json.UnmarshalTypeError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case notJSON || otherJSON:
		failure.Cause = c.site + " does not answer like Gitea's API"
	case untrusted:
		failure.Fix = "add the server's certificate authority to this machine"
	case !errors.Is(err, errRedirect):
		failure.Kind, failure.Fix = forge.ErrUnavailable, "check the network and forge.url, then try again"
	}
	return failure
}

// hidden reports whether the token's account may not see something, or it is not there.
func hidden(err error) bool {
	return errors.Is(err, forge.ErrNotFound) || errors.Is(err, forge.ErrPermission) && !errors.Is(err, errScope)
}
