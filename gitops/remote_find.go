package gitops

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing/transport"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/proc"
	"github.com/pullwright/pullwright/internal/text"
)

// endpoint is a URL, with its credentials kept apart.
type endpoint struct {
	url            string // as configured; git applies insteadOf
	target         string // after insteadOf
	origin         string // the scheme and host that may see the password
	user, password string
	hasToken       bool // the password is the caller's token
}

var userInfo = lazy.MustCompile(`(?i)(https?://)[^/\s]*@`)

func (e endpoint) String() string { return e.scrub(e.url) }

// scrub guards against a server or an insteadOf that puts credentials into Git's words.
func (e endpoint) scrub(said string) string {
	if e.password != "" {
		said = strings.ReplaceAll(said, e.password, "***")
	}
	return userInfo.ReplaceAllString(said, "$1")
}

func (r *Repo) endpoint(ctx context.Context, raw, token string) (endpoint, error) {
	e := endpoint{url: raw}
	token, err := cleanToken(token)
	if err != nil {
		return e, err
	}
	u, err := url.Parse(raw)
	if raw == "" || raw[0] == '-' || err != nil && userInfo.MatchString(raw) {
		return e, fmt.Errorf("%.200q is not the URL of a repository", e)
	}
	if err == nil && isHTTP(u) {
		e.origin = u.Scheme + "://" + u.Host
		if e.password, _ = u.User.Password(); e.password != "" || token != "" {
			e.user, u.User = u.User.Username(), nil
			e.url = u.String()
		}
	}
	if e.target, err = r.ask(ctx, "ls-remote", "--get-url", "--", e.url); err != nil {
		return e, err
	}
	if u, err := url.Parse(e.target); e.origin == "" && err == nil && isHTTP(u) { // a shorthand, or SSH turned into HTTPS
		e.origin = u.Scheme + "://" + u.Host
	}
	if token != "" && e.origin != "" {
		e.user, e.password, e.hasToken = "x-access-token", token, true
	}
	return e, nil
}

func cleanToken(token string) (string, error) {
	if token = strings.TrimSpace(token); strings.ContainsAny(token, "\r\n\x00") {
		return "", errors.New("the token holds a line break; copy it again")
	}
	return token, nil
}

func isHTTP(u *url.URL) bool { return (u.Scheme == "http" || u.Scheme == "https") && u.Host != "" }

// ask runs a git command that reads settings. Exit code 1 means that there are none.
func (r *Repo) ask(ctx context.Context, args ...string) (string, error) {
	result, err := runGitCommand(ctx, r.gitCommand(nil, args...))
	if err == nil && result.ExitCode != 0 && result.ExitCode != 1 {
		err = fmt.Errorf("git cannot read the remotes: %s", text.Line(endpoint{}.scrub(result.Stderr), maxSaid))
	}
	return strings.TrimRight(result.Stdout, "\r\n"), err
}

// configured is one url or pushurl of one of the repository's remotes.
type configured struct {
	remote, url string
	push        bool
}

// configuredURLs lists origin's first.
func (r *Repo) configuredURLs(ctx context.Context) ([]configured, error) {
	out, err := r.ask(ctx, "config", "-z", "--get-regexp", `^remote\..*\.(push)?url$`)
	var origin, others []configured
	for entry := range strings.SplitSeq(out, "\x00") {
		key, value, _ := strings.Cut(entry, "\n")
		if value == "" || value[0] == '-' {
			continue
		}
		c := configured{remote: key[len("remote."):strings.LastIndexByte(key, '.')], url: value, push: strings.HasSuffix(key, ".pushurl")}
		if c.remote == "origin" {
			origin = append(origin, c)
		} else {
			others = append(others, c)
		}
	}
	return append(origin, others...), err
}

// FindRemote opens the repository at cloneURL the way this clone reaches it, which may be by SSH,
// an alias of a host, an insteadOf or a pushurl. The token is as for Remote, and goes only to
// cloneURL's host. If no remote leads there, the error matches fs.ErrNotExist.
func (r *Repo) FindRemote(ctx context.Context, cloneURL, token string) (*Remote, error) {
	want, err := r.endpoint(ctx, cloneURL, token)
	if err != nil {
		return nil, err
	}
	urls, err := r.configuredURLs(ctx)
	if err != nil {
		return nil, err
	}
	name, found := hostedName(ctx, want.url), ""
	var fetch, push endpoint
	for _, c := range urls {
		if found != "" && c.remote != found {
			continue
		}
		e, err := r.endpoint(ctx, c.url, "")
		if err != nil {
			return nil, err
		}
		if name == "" || !strings.EqualFold(hostedName(ctx, e.url), name) && !strings.EqualFold(hostedName(ctx, e.target), name) {
			continue
		}
		if want.password != "" && (e.origin == "" || strings.EqualFold(e.origin, want.origin)) {
			e.origin, e.user, e.password, e.url = want.origin, want.user, want.password, userInfo.ReplaceAllString(e.url, "$1")
			e.hasToken = want.hasToken
		}
		if found = c.remote; c.push {
			push = cmp.Or(push, e)
		} else {
			fetch = cmp.Or(fetch, e)
		}
	}
	if found == "" {
		return nil, errorLike(fs.ErrNotExist, "no remote of this repository leads to %s; use a clone of it, or add it with `git remote add`", want)
	}
	return &Remote{repo: r, fetch: cmp.Or(fetch, push), push: cmp.Or(push, fetch)}, nil
}

// RemoteRepos lists where the repository's remotes lead, origin first, in the form
// "github.com/OWNER/REPO". Local paths are left out.
func (r *Repo) RemoteRepos(ctx context.Context) ([]string, error) {
	urls, err := r.configuredURLs(ctx)
	var names []string
	for _, c := range urls {
		e, err := r.endpoint(ctx, c.url, "")
		if err != nil {
			return nil, err
		}
		if name := cmp.Or(hostedName(ctx, e.target), hostedName(ctx, e.url)); name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names, err
}

// hostedName is what the URLs of one repository share: the host without its port, and the path.
func hostedName(ctx context.Context, raw string) string {
	place, err := transport.NewEndpoint(raw)
	if err != nil || place.Host == "" {
		return ""
	}
	host := strings.ToLower(place.Host)
	if strings.Contains(place.Protocol, "ssh") {
		host = sshHost(ctx, host)
	}
	return host + "/" + strings.TrimSuffix(strings.Trim(place.Path, "/"), ".git")
}

var (
	plainHost   = lazy.MustCompile(`^\w[\w.-]*$`)
	sshHostname = lazy.MustCompile(`(?m)^hostname (\S+)`)
)

// sshHost resolves an alias from the user's SSH configuration. It connects to nothing.
func sshHost(ctx context.Context, host string) string {
	if plainHost.MatchString(host) {
		result, _ := proc.Run(ctx, proc.Cmd{Args: []string{"ssh", "-G", host}, Timeout: 10 * time.Second}) // without ssh there are no aliases
		if match := sshHostname.FindStringSubmatch(result.Stdout); match != nil {
			host = match[1]
		}
	}
	return strings.TrimPrefix(host, "ssh.") // ssh.github.com serves SSH on port 443
}
