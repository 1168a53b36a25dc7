// Package page is the web page of runs, the queue and the statistics. It only reads.
package page

import (
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"os"
	"strings"
	"time"
)

// Options say what the page shows, and to whom.
type Options struct {
	// Repos returns the folder of each clone, by the name to show. It is called for every request.
	Repos func() map[string]string
	// Queue lists the jobs that run or wait. It is nil where there is no queue.
	Queue func(context.Context) ([]Job, error)
	// Token, if set, is needed for all data.
	Token string
	// AnyHost takes requests for other names than loopback's, as a proxy sends them. It needs a Token.
	AnyHost bool
}

// Job is one row of the queue. Error is that of its last attempt.
type Job struct {
	Repo    string    `json:"repo"`
	Number  int       `json:"number,omitempty"`
	What    string    `json:"what"`
	State   string    `json:"state"`
	Attempt int       `json:"attempt,omitempty"`
	Worker  string    `json:"worker,omitempty"`
	Since   time.Time `json:"since,omitzero"`
	Error   string    `json:"error,omitempty"`
}

// New returns the page. All its addresses are relative, so it works under any path that a proxy strips.
func New(opts Options) (http.Handler, error) {
	if opts.AnyHost && opts.Token == "" {
		return nil, errors.New("the page needs a token to answer to other names than localhost")
	}
	return http.NewServeMux(), nil
}

// TokenVariable names the variable that holds the page's token.
const TokenVariable = "PULLWRIGHT_UI_TOKEN"

// Token returns the user's token, or else makes one.
func Token() (token string, made bool, err error) {
	token = os.Getenv(TokenVariable)
	if token == "" {
		return rand.Text(), true, nil
	}
	if len(token) < 16 || strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return "", false, errors.New(TokenVariable + " must be 16 or more ASCII characters, with no space: make one with `openssl rand -hex 16`")
	}
	return token, false, nil
}
