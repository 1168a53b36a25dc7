// Package page is the web page of runs, the queue and the statistics. It only reads.
//
// The browser loads a shell with no data, whose script polls for one view and patches the document to match it.
// Views are html/template, which escapes all text; the Content-Security-Policy stands behind that.
package page

import (
	"context"
	"embed"
	"errors"
	"io/fs"
	"net/http"
	"sync"
	"time"

	"github.com/pullwright/pullwright/bot/internal/digest"
)

//go:embed static templates
var files embed.FS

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

type site struct {
	Options
	mu     sync.Mutex
	caches map[string]*digest.Cache // by folder
}

// New returns the page. All its addresses are relative, so it works under any path that a proxy strips.
func New(opts Options) (http.Handler, error) {
	if opts.AnyHost && opts.Token == "" {
		return nil, errors.New("the page needs a token to answer to other names than localhost")
	}
	static, err := fs.Sub(files, "static")
	if err != nil {
		return nil, err
	}
	s := &site{Options: opts, caches: map[string]*digest.Cache{}}
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(static))
	for name, view := range map[string]http.HandlerFunc{"runs": s.runs, "stats": s.stats, "run": s.run, "live": s.live} {
		mux.Handle("GET /view/"+name, s.needToken(view))
	}
	return s.guard(mux), nil
}
