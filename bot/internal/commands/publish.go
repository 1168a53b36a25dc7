package commands

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/pullwright/pullwright/bot/internal/forge"
	"github.com/pullwright/pullwright/bot/internal/issue"
	"github.com/pullwright/pullwright/bot/internal/spec"
	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/record"
)

// The defaults of Action, and the values for a run from a laptop.
const (
	DefaultLabel = "pullwright"
	DefaultPoll  = 30 * time.Second
)

// Published is a run that is kept on a forge. Branch is its name there. Both strings are "" until there is such a thing.
type Published struct {
	Result
	Branch, PullURL string
}

func published(d *issue.Handler, outcome issue.Outcome) *Published {
	r := outcome.Record
	if r == nil {
		return nil
	}
	p := &Published{Result: *result(d.Repo, r)}
	if r.Forge.Pushed != "" {
		p.Branch = r.Forge.Branch
	}
	if outcome.Pull != nil {
		p.PullURL = outcome.Pull.URL
	}
	return p
}

// RunIssue is Run with the text of an issue, OWNER/REPO#N, before the request's message. It changes nothing on the forge.
func RunIssue(ctx context.Context, opts Options, req Request, named string) (*Result, error) {
	name, number, err := parseIssue(named)
	if err != nil {
		return nil, err
	}
	s, err := chooseSite(opts)
	if err != nil {
		return nil, err
	}
	token, err := s.token(ctx)
	if err != nil && !errors.Is(err, forge.ErrBadToken) { // a public issue needs none
		return nil, err
	}
	client, err := s.client(name, token, opts)
	if err != nil {
		return nil, err
	}
	request, err := issue.ReadIssue(ctx, client, number)
	if err != nil {
		return nil, err
	}
	req.Message = strings.TrimSpace(request.Text + "\n\n" + req.Message)
	req.issue = number
	return Run(ctx, opts, req)
}

// Publish takes a request, or an issue if one is named, to a pull request. Its base is a branch of the remote.
// With an error there may still be a result.
func Publish(ctx context.Context, opts Options, req Request, named string) (*Published, error) {
	if req.Dirty {
		return nil, errDirtyPull
	}
	order, name, local := issue.Order{Base: strings.TrimPrefix(strings.TrimPrefix(req.Base, "refs/heads/"), "origin/")}, "", &localState{}
	var err error
	if named != "" {
		name, order.Issue, err = parseIssue(named)
	} else {
		var s spec.Spec
		s, err = spec.Read(req.Spec, req.Message, req.Stdin)
		order.Request, local.Libraries = record.Request{Title: s.Title, Text: s.Text}, s.Libraries
	}
	if err != nil {
		return nil, err
	}
	repo, err := openRepo(opts.Repo)
	if err != nil {
		return nil, err
	}
	defer repo.Close()
	d, err := attendedHandler(ctx, repo, opts, name, local)
	if err != nil {
		return nil, err
	}
	if named != "" {
		if order.Request, err = issue.ReadIssue(ctx, d.Forge, order.Issue); err != nil {
			return nil, err
		}
		order.Request.Text = strings.TrimSpace(order.Request.Text + "\n\n" + req.Message)
	}
	order.Request.Branch = req.Branch
	outcome, err := d.Run(ctx, order)
	return published(d, outcome), err
}

// ResumePublished is Resume for a run that Publish began, and takes it on to its pull request.
func ResumePublished(ctx context.Context, opts Options, id, note string) (*Published, error) {
	return withHandler(ctx, opts, id, "resume", func(d *issue.Handler, rec *record.Record) (issue.Outcome, error) {
		return d.Resume(ctx, rec, note)
	})
}

// UpdatePublished is Update for a run that Publish began: onto the remote's base branch, and on to its pull request.
func UpdatePublished(ctx context.Context, opts Options, id string) (*Published, error) {
	return withHandler(ctx, opts, id, "update", func(d *issue.Handler, rec *record.Record) (issue.Outcome, error) { return d.Update(ctx, rec) })
}

func withHandler(ctx context.Context, opts Options, id, verb string, do func(*issue.Handler, *record.Record) (issue.Outcome, error)) (*Published, error) {
	repo, rec, err := openRun(opts, id)
	if err != nil {
		return nil, err
	}
	defer repo.Close()
	if rec.Snapshot != "" {
		return nil, errSnapshotPull(rec)
	}
	if rec.Forge == nil {
		return nil, fmt.Errorf("run %s was not started with --pr: %s it without, and push its branch yourself", rec.RunID, verb)
	}
	local, err := loadLocal(repo, rec.RunID)
	if err != nil {
		return nil, err
	}
	d, err := attendedHandler(ctx, repo, opts, rec.Forge.Repository, local)
	if err != nil {
		return nil, err
	}
	outcome, err := do(d, rec)
	return published(d, outcome), err
}

var issueName = regexp.MustCompile(`^([\w.-]+/[\w.-]+)#([1-9]\d{0,8})$`)

func parseIssue(named string) (name string, number int, err error) {
	parts := issueName.FindStringSubmatch(named)
	if parts == nil {
		return "", 0, usageError{fmt.Errorf("%q names no issue: write OWNER/REPO#N, such as octo/app#7", named)}
	}
	number, err = strconv.Atoi(parts[2])
	return parts[1], number, err
}

// attendedHandler is for a person's own clone and token. Without a name, the repository is that of the clone's remote.
func attendedHandler(ctx context.Context, repo *gitops.Repo, opts Options, name string, local *localState) (*issue.Handler, error) {
	s, err := chooseSite(opts)
	if err != nil {
		return nil, err
	}
	token, err := s.token(ctx)
	if err == nil && name == "" {
		name, err = s.remoteName(ctx, repo)
	}
	if err != nil {
		return nil, err
	}
	client, err := s.client(name, token, opts)
	if err != nil {
		return nil, err
	}
	return newHandler(ctx, repo, opts, connection{forge: client, token: fixedToken(token)}, local)
}
