// Package web is the web page of runs, the queue and the statistics. It only reads.
//
// The browser loads a shell with no data, whose script polls for one view and patches the document to match it.
// Views are html/template, which escapes all text; the Content-Security-Policy stands behind that.
package web

import (
	"context"
	"embed"
	"errors"
	"io/fs"
	"net/http"
	"sync"

	"github.com/pullwright/pullwright/bot/internal/queue"
	"github.com/pullwright/pullwright/internal/record"
)

//go:embed static templates
var files embed.FS

// Options say what the page shows, and to whom.
type Options struct {
	// Repos returns the folder of each clone, by the name to show. It is called for every request.
	Repos func() map[string]string
	// RepoFlag is the repository as the user named it, for the commands that the page shows.
	RepoFlag string
	// Queue lists the jobs that are not done, and RepoHealth says how the forge answers. Only a service has them.
	Queue      func(context.Context) ([]queue.Entry, error)
	RepoHealth func() []Health
	// CheckModels, if set, asks whether the model server answers.
	CheckModels func(context.Context) error
	// Link, if set, gives the address of an issue or a pull request of OWNER/REPO, or "".
	Link func(repo string, number int, pull bool) string
	// Token, if set, is needed for all data.
	Token string
	// AnyHost takes requests for other names than loopback's, as a proxy sends them. It needs a Token.
	AnyHost bool
}

type site struct {
	Options
	models modelWatch

	mu     sync.Mutex
	caches map[string]*record.DigestCache // by folder
	// reasons holds what lists have needed from whole records, by the record's commit.
	reasons map[string]reason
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
	s := &site{Options: opts, caches: map[string]*record.DigestCache{}, reasons: map[string]reason{}}
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(static))
	for name, view := range map[string]http.HandlerFunc{"runs": s.runs, "stats": s.stats, "run": s.run, "live": s.live} {
		mux.Handle("GET /view/"+name, s.needToken(view))
	}
	return s.guard(mux), nil
}
