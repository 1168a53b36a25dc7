package bot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/pullwright/pullwright/bot/internal/desk"
	"github.com/pullwright/pullwright/bot/internal/forge"
	"github.com/pullwright/pullwright/bot/internal/forge/github"
	"github.com/pullwright/pullwright/bot/internal/spec"
	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/audit"
	"github.com/pullwright/pullwright/internal/event"
	"github.com/pullwright/pullwright/pipeline"
)

// The defaults of Action, and the values for a run from a laptop.
const (
	DefaultLabel = "pullwright"
	DefaultPoll  = 30 * time.Second
)

// Published is a run that is kept on GitHub. Branch is its name there. Both strings are "" until there is such a thing.
type Published struct {
	Result
	Branch, PullURL string
}

func published(d *desk.Desk, outcome desk.Outcome) *Published {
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

// RunIssue is Run with the text of an issue, OWNER/REPO#N, before the request's message. It changes nothing on GitHub.
func RunIssue(ctx context.Context, opts Options, req Request, issue string) (*Result, error) {
	name, number, err := parseIssue(issue)
	if err != nil {
		return nil, err
	}
	token, err := github.Token(ctx)
	if err != nil && !errors.Is(err, forge.ErrBadToken) { // a public issue needs none
		return nil, err
	}
	client, err := connection{name: name, token: token}.client(opts)
	if err != nil {
		return nil, err
	}
	request, err := desk.ReadIssue(ctx, client, number)
	if err != nil {
		return nil, err
	}
	req.Message = strings.TrimSpace(request.Text + "\n\n" + req.Message)
	req.issue = number
	return Run(ctx, opts, req)
}

// Publish takes a request, or an issue if one is named, to a pull request. Its base is a branch of the remote.
// With an error there may still be a result.
func Publish(ctx context.Context, opts Options, req Request, issue string) (*Published, error) {
	if req.Dirty {
		return nil, errDirtyPull
	}
	order, name, local := desk.Order{Base: strings.TrimPrefix(strings.TrimPrefix(req.Base, "refs/heads/"), "origin/")}, "", &localState{}
	var err error
	if issue != "" {
		name, order.Issue, err = parseIssue(issue)
	} else {
		var s spec.Spec
		s, err = spec.Read(req.Spec, req.Message, req.Stdin)
		order.Request, local.Libraries = audit.Request{Title: s.Title, Text: s.Text}, s.Libraries
	}
	if err != nil {
		return nil, err
	}
	repo, err := gitops.Open(opts.Repo)
	if err != nil {
		return nil, err
	}
	defer repo.Close()
	d, err := attendedDesk(ctx, repo, opts, name, local)
	if err != nil {
		return nil, err
	}
	if issue != "" {
		if order.Request, err = desk.ReadIssue(ctx, d.Forge, order.Issue); err != nil {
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
	return atDesk(ctx, opts, id, "resume", func(d *desk.Desk, record *audit.Record) (desk.Outcome, error) { return d.Resume(ctx, record, note) })
}

// UpdatePublished is Update for a run that Publish began: onto the remote's base branch, and on to its pull request.
func UpdatePublished(ctx context.Context, opts Options, id string) (*Published, error) {
	return atDesk(ctx, opts, id, "update", func(d *desk.Desk, record *audit.Record) (desk.Outcome, error) { return d.Update(ctx, record) })
}

func atDesk(ctx context.Context, opts Options, id, verb string, do func(*desk.Desk, *audit.Record) (desk.Outcome, error)) (*Published, error) {
	repo, err := gitops.Open(opts.Repo)
	if err != nil {
		return nil, err
	}
	defer repo.Close()
	record, err := find(repo, id)
	if err != nil {
		return nil, err
	}
	if record.Snapshot != "" {
		return nil, errSnapshotPull(record)
	}
	if record.Forge == nil {
		return nil, fmt.Errorf("run %s was not started with --pr: %s it without, and push its branch yourself", record.RunID, verb)
	}
	local, err := loadLocal(repo, record.RunID)
	if err != nil {
		return nil, err
	}
	d, err := attendedDesk(ctx, repo, opts, record.Forge.Repository, local)
	if err != nil {
		return nil, err
	}
	outcome, err := do(d, record)
	return published(d, outcome), err
}

var issueName = regexp.MustCompile(`^([\w.-]+/[\w.-]+)#([1-9]\d{0,8})$`)

func parseIssue(issue string) (name string, number int, err error) {
	parts := issueName.FindStringSubmatch(issue)
	if parts == nil {
		return "", 0, usageError{fmt.Errorf("%q names no issue: write OWNER/REPO#N, such as octo/app#7", issue)}
	}
	number, err = strconv.Atoi(parts[2])
	return parts[1], number, err
}

// attendedDesk is for a person's own clone and token. Without a name, the repository is that of the clone's remote.
func attendedDesk(ctx context.Context, repo *gitops.Repo, opts Options, name string, local *localState) (*desk.Desk, error) {
	token, err := github.Token(ctx)
	if err == nil && name == "" {
		name, err = remoteName(ctx, repo)
	}
	if err != nil {
		return nil, err
	}
	return newDesk(ctx, repo, opts, connection{name: name, token: token}, local)
}

// remoteName looks only at remotes on the server that the variables name, since the token goes there.
func remoteName(ctx context.Context, repo *gitops.Repo) (string, error) {
	server, err := url.Parse(cmp.Or(os.Getenv("GITHUB_SERVER_URL"), os.Getenv("GITHUB_API_URL"), "https://github.com"))
	if err != nil {
		return "", fmt.Errorf("GITHUB_SERVER_URL or GITHUB_API_URL is no URL: %w", errors.Unwrap(err))
	}
	host := strings.TrimPrefix(strings.ToLower(server.Hostname()), "api.")
	remotes, err := repo.RemoteRepos(ctx)
	for _, remote := range remotes {
		if name, ok := strings.CutPrefix(remote, host+"/"); ok {
			return name, nil
		}
	}
	return "", cmp.Or(err, fmt.Errorf("no remote of this repository is on %s: add one with `git remote add`, or for GitHub Enterprise set GITHUB_SERVER_URL", host))
}

// connection is a repository on GitHub, as OWNER/REPO, and the way in.
type connection struct {
	name, token string
	unattended  bool
}

func (c connection) client(opts Options) (*github.Client, error) {
	return github.New(github.Options{Repo: c.name, Token: c.token, Waiting: func(reason string, pause time.Duration) {
		opts.Emit(event.Notice{Text: fmt.Sprintf("Waiting %s for GitHub: %s", pause.Round(time.Second), reason)})
	}})
}

func newDesk(ctx context.Context, repo *gitops.Repo, opts Options, c connection, local *localState) (*desk.Desk, error) {
	client, err := c.client(opts)
	if err != nil {
		return nil, err
	}
	repository, err := client.Repository(ctx)
	if err != nil {
		return nil, err
	}
	remote, err := repo.FindRemote(ctx, repository.CloneURL, c.token)
	if c.unattended && errors.Is(err, fs.ErrNotExist) {
		remote, err = repo.Remote(ctx, repository.CloneURL, c.token)
	}
	if err != nil {
		return nil, err
	}
	remote.Prompt = opts.Approve != nil // there is a terminal
	d := &desk.Desk{Forge: client, Repository: repository, Repo: repo, Remote: remote, Emit: opts.Emit, Label: DefaultLabel, Poll: DefaultPoll}
	d.NewJob = func(ctx context.Context, base string) (pipeline.Job, error) {
		job, err := newJob(ctx, repo, base, opts, local)
		job.Private, job.Unattended = append(job.Private, c.token), job.Unattended || c.unattended
		return job, err
	}
	d.ModelFreeJob = func(base string) (pipeline.Job, error) {
		job, err := modelFreeJob(repo, base, opts, local)
		job.Private, job.Unattended = append(job.Private, c.token), job.Unattended || c.unattended
		return job, err
	}
	return d, nil
}
