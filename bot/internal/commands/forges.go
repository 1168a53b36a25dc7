package commands

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/pullwright/pullwright/bot/internal/forge"
	"github.com/pullwright/pullwright/bot/internal/forge/gitea"
	"github.com/pullwright/pullwright/bot/internal/forge/github"
	"github.com/pullwright/pullwright/bot/internal/issue"
	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/event"
	"github.com/pullwright/pullwright/internal/settings"
	"github.com/pullwright/pullwright/pipeline"
)

// site is the server that repositories are on. The zero value is the GitHub that its own variables name.
type site struct{ kind, url string }

// chooseSite reads the user's own settings. No repository has a say, since the token goes there.
func chooseSite(opts Options) (site, error) {
	all, err := (&localState{}).settings(nil, opts.Set)
	s := site{kind: all.Forge.Kind, url: all.Forge.URL}
	switch {
	case err != nil:
	case s.gitea() && s.url == "":
		err = errors.New("forge.kind is gitea, which needs the server's address: set forge.url, or PULLWRIGHT_FORGE_URL, like https://gitea.example.com")
	case s.gitea():
		_, err = gitea.ParseURL(s.url)
	case s.url != "": // to guess wrong would send GitHub's token to another forge
		err = errors.New("forge.url is only for Gitea and Forgejo: set forge.kind to gitea, or name a GitHub Enterprise server in GITHUB_SERVER_URL instead")
	}
	return s, err
}

func (s site) gitea() bool { return s.kind == settings.Gitea }

// token is the user's token for the site. If there is none, the error matches forge.ErrBadToken.
func (s site) token(ctx context.Context) (string, error) {
	if !s.gitea() {
		return github.Token(ctx)
	}
	if token := strings.TrimSpace(os.Getenv("GITEA_TOKEN")); token != "" {
		return token, nil
	}
	return "", &forge.Error{
		Kind: forge.ErrBadToken, Op: "sign in to " + s.url, Cause: "there is no token",
		Fix: "set GITEA_TOKEN to an access token, which is made there under Settings > Applications",
	}
}

// client reaches a repository, OWNER/REPO, with a token that does not change.
func (s site) client(name, token string, opts Options) (forge.Forge, error) {
	if s.gitea() {
		return gitea.New(gitea.Options{URL: s.url, Repo: name, Token: token, Waiting: waitingFor("Gitea", opts)})
	}
	return github.New(github.Options{Repo: name, Token: token, Waiting: waitingFor("GitHub", opts)})
}

func waitingFor(name string, opts Options) func(reason string, pause time.Duration) {
	return func(reason string, pause time.Duration) {
		opts.Emit(event.Notice{Text: fmt.Sprintf("Waiting %s for %s: %s", pause.Round(time.Second), name, reason)})
	}
}

// readEvent reads a webhook whose signature has been checked.
func (s site) readEvent(header http.Header, payload []byte) (forge.Event, error) {
	if s.gitea() {
		return gitea.ReadEvent(cmp.Or(header.Get("X-Gitea-Event"), header.Get("X-Forgejo-Event")), payload)
	}
	return github.ReadEvent(header.Get("X-GitHub-Event"), payload)
}

// remoteName looks only at the remotes that are on the site, since the token goes there.
func (s site) remoteName(ctx context.Context, repo *gitops.Repo) (string, error) {
	root, err := s.root()
	if err != nil {
		return "", err
	}
	remotes, err := repo.RemoteRepos(ctx)
	for _, remote := range remotes {
		if name, ok := strings.CutPrefix(remote, root+"/"); ok {
			return name, nil
		}
	}
	otherwise := "for GitHub Enterprise set GITHUB_SERVER_URL, or for Gitea and Forgejo forge.kind and forge.url"
	if s.gitea() {
		otherwise = "mend forge.url"
	}
	return "", cmp.Or(err, fmt.Errorf("no remote of this repository is on %s: add one with `git remote add`, or %s", root, otherwise))
}

// root is what comes before OWNER/REPO in the names of gitops.RemoteRepos.
func (s site) root() (string, error) {
	if s.gitea() {
		server, err := gitea.ParseURL(s.url)
		if err != nil {
			return "", err
		}
		return strings.ToLower(server.Hostname()) + server.Path, nil
	}
	server, err := url.Parse(cmp.Or(os.Getenv("GITHUB_SERVER_URL"), os.Getenv("GITHUB_API_URL"), "https://github.com"))
	if err != nil {
		return "", fmt.Errorf("GITHUB_SERVER_URL or GITHUB_API_URL is no URL: %w", errors.Unwrap(err))
	}
	return strings.TrimPrefix(strings.ToLower(server.Hostname()), "api."), nil
}

// link is the web address of an issue or a pull request of OWNER/REPO, or "" if that is no such name.
func (s site) link(repo string, number int, pull bool) string {
	root, err := s.root()
	if err != nil || !allowedName.MatchString(repo) {
		return ""
	}
	server, part := cmp.Or(s.url, os.Getenv("GITHUB_SERVER_URL"), "https://"+root), "issues"
	if pull && s.gitea() {
		part = "pulls"
	} else if pull {
		part = "pull"
	}
	return fmt.Sprintf("%s/%s/%s/%d", strings.TrimRight(server, "/"), repo, part, number)
}

// connection is a repository on a forge, and the way in for Git.
type connection struct {
	forge      forge.Forge
	token      func(context.Context) (string, error)
	unattended bool
}

func fixedToken(token string) func(context.Context) (string, error) {
	return func(context.Context) (string, error) { return token, nil }
}

func newHandler(ctx context.Context, repo *gitops.Repo, opts Options, c connection, local *localState) (*issue.Handler, error) {
	repository, err := c.forge.Repository(ctx)
	if err != nil {
		return nil, err
	}
	token, err := c.token(ctx)
	if err != nil {
		return nil, err
	}
	remote, err := repo.FindRemote(ctx, repository.CloneURL, token)
	if c.unattended && errors.Is(err, fs.ErrNotExist) {
		remote, err = repo.Remote(ctx, repository.CloneURL, token)
	}
	if err != nil {
		return nil, err
	}
	remote.Renew, remote.Prompt = c.token, opts.Approve != nil // with Approve there is a terminal
	d := &issue.Handler{Forge: c.forge, Repository: repository, Repo: repo, Remote: remote, Emit: opts.Emit, Label: DefaultLabel, Poll: DefaultPoll}
	d.NewJob = func(ctx context.Context, base string) (pipeline.Job, error) {
		job, err := newJob(ctx, repo, base, opts, local)
		job.Private, job.Unattended = append(job.Private, token), job.Unattended || c.unattended
		return job, err
	}
	d.ModelFreeJob = func(base string) (pipeline.Job, error) {
		job, err := offlineJob(repo, base, opts, local)
		job.Emit = local.saveOnce(repo, opts.Emit)
		job.Private, job.Unattended = append(job.Private, token), job.Unattended || c.unattended
		return job, err
	}
	d.Settings = func(base string) (settings.Settings, error) {
		job, err := settingsJob(repo, base, opts, local)
		return job.Settings, err
	}
	return d, nil
}
