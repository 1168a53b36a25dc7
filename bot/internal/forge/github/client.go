// Package github is the forge for github.com and GitHub Enterprise.
package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strings"
	"sync/atomic"
	"time"

	gh "github.com/google/go-github/v62/github"

	"github.com/pullwright/pullwright/bot/internal/forge"
)

const (
	requestTimeout = 2 * time.Minute
	maxRedirects   = 5
	pageSize       = 100
	minToken       = 8
)

// Options says which repository to reach, and how.
type Options struct {
	Repo  string // OWNER/REPO
	Token string // without one, only public repositories can be read
	// Renew, if set, is asked for the token before each request.
	Renew func(context.Context) (string, error)
	// APIURL and ServerURL are read from GITHUB_API_URL and GITHUB_SERVER_URL if both are "".
	// Either one is enough, and with neither the server is github.com.
	APIURL, ServerURL string
	// Waiting, if set, is told of each pause before a retry.
	Waiting func(reason string, pause time.Duration)
}

// Client is one repository on GitHub.
type Client struct {
	owner, name string
	base        *url.URL
	http        *http.Client
	auth        *bearer
	waiting     func(string, time.Duration)
	sleep       func(context.Context, time.Duration) error
	self        atomic.Pointer[forge.User]
}

var _ forge.Forge = (*Client)(nil)

var repoName = regexp.MustCompile(`^(\w[\w.-]*)/(\.*[\w-][\w.-]*)$`)

// New checks the options. It sends nothing.
func New(o Options) (*Client, error) {
	parts := repoName.FindStringSubmatch(o.Repo)
	if parts == nil {
		return nil, fmt.Errorf("%.100q does not name a repository; write it as OWNER/REPO", o.Repo)
	}
	base, _, err := endpoints(o.APIURL, o.ServerURL)
	if err != nil {
		return nil, err
	}
	token := strings.TrimSpace(o.Token)
	if strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return nil, &forge.Error{Kind: forge.ErrBadToken, Op: "use the token", Cause: "it holds a space or a character that no token has", Fix: "copy it again"}
	}
	auth := &bearer{api: base, renew: o.Renew}
	auth.token.Store(&token)
	return &Client{
		owner: parts[1], name: parts[2], base: base, waiting: o.Waiting, sleep: forge.Sleep, auth: auth,
		http: &http.Client{Transport: &conditional{next: auth}, CheckRedirect: checkRedirect, Timeout: requestTimeout},
	}, nil
}

// endpoints returns the root of the REST API, with its final slash, and the host of the website.
func endpoints(api, server string) (base *url.URL, host string, err error) {
	if api == "" && server == "" {
		api, server = os.Getenv("GITHUB_API_URL"), os.Getenv("GITHUB_SERVER_URL")
	}
	base, err = parseURL(cmp.Or(api, server, "https://github.com"))
	if err != nil {
		return nil, "", err
	}
	host = strings.TrimPrefix(base.Host, "api.")
	switch {
	case api != "" && server != "":
		site, err := parseURL(server)
		if err != nil {
			return nil, "", err
		}
		host = site.Host
	case api != "":
	case host == "github.com" || strings.HasSuffix(host, ".ghe.com"):
		base.Host = "api." + host
	default:
		base.Path += "api/v3/"
	}
	return base, host, nil
}

func parseURL(raw string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimRight(raw, "/") + "/")
	if err != nil || u.Scheme != "https" && u.Scheme != "http" || u.Host == "" || u.User != nil || u.RawQuery != "" {
		// The value is not shown, since it may hold a password.
		return nil, errors.New("GitHub's address is not a plain http(s) URL; set GITHUB_SERVER_URL like https://github.example.com, or GITHUB_API_URL like https://github.example.com/api/v3")
	}
	return u, nil
}

// api returns a new go-github client. A kept one would remember a rate limit, and answer in the
// server's place with an error that lacks the headers which say how long to wait.
func (c *Client) api() *gh.Client {
	api := gh.NewClient(c.http)
	api.BaseURL, api.UserAgent = c.base, "pullwright"
	return api
}

// bearer adds the token to requests for the API. go-github's own transport adds it to all.
type bearer struct {
	api   *url.URL
	renew func(context.Context) (string, error)
	token atomic.Pointer[string] // the latest
}

func (b *bearer) RoundTrip(req *http.Request) (*http.Response, error) {
	// A 302 leads to a signed download, which on Enterprise may be on the API's own host.
	download := req.Response != nil && req.Response.StatusCode == http.StatusFound
	if download || req.URL.Scheme != b.api.Scheme || !strings.EqualFold(req.URL.Host, b.api.Host) {
		return http.DefaultTransport.RoundTrip(req)
	}
	if b.renew != nil {
		token, err := b.renew(req.Context())
		if err != nil {
			return nil, err
		}
		b.token.Store(&token)
	}
	if token := *b.token.Load(); token != "" {
		req = req.Clone(req.Context())
		req.Header.Set("Authorization", "Bearer "+token)
	}
	return http.DefaultTransport.RoundTrip(req)
}

// hide guards against a proxy that repeats a request's headers in its refusal.
func (b *bearer) hide(said string) string {
	if token := *b.token.Load(); len(token) >= minToken {
		return strings.ReplaceAll(said, token, "***")
	}
	return said
}

var errRedirect = errors.New("the server redirects the request in a way that cannot be followed")

// checkRedirect keeps a write from quietly becoming a read, or from going to another host.
func checkRedirect(req *http.Request, via []*http.Request) error {
	first := via[0]
	if len(via) > maxRedirects || req.Method != first.Method || req.Method != http.MethodGet && req.URL.Host != first.URL.Host {
		return errRedirect
	}
	return nil
}

// Repository implements forge.Forge.
func (c *Client) Repository(ctx context.Context) (forge.Repository, error) {
	repo, err := call(ctx, c, action{"read " + c.owner + "/" + c.name, "contents: read"}, func() (*gh.Repository, *gh.Response, error) {
		return c.api().Repositories.Get(ctx, c.owner, c.name)
	})
	return toRepository(repo), err
}

// Self implements forge.Forge. It asks GraphQL, since GET /user refuses installation tokens.
func (c *Client) Self(ctx context.Context) (forge.User, error) {
	if self := c.self.Load(); self != nil {
		return *self, nil
	}
	type reply struct{ Viewer struct{ Login string } }
	a := action{what: "tell whose token this is"}
	data, err := call(ctx, c, a, query[reply](ctx, c, `query { viewer { login } }`, nil))
	if err != nil {
		return forge.User{}, err
	}
	if data.Viewer.Login == "" { // it would equal every deleted account
		return forge.User{}, &forge.Error{Kind: forge.ErrBadToken, Op: a.what, Cause: "GitHub names no account for it", Fix: tokenFix}
	}
	self := toUser(&gh.User{Login: &data.Viewer.Login})
	c.self.Store(&self)
	return self, nil
}

var loginName = regexp.MustCompile(`^\w[\w.-]*(\[bot\])?$`)

// CanWrite implements forge.Forge.
func (c *Client) CanWrite(ctx context.Context, login string) (bool, error) {
	if !loginName.MatchString(login) {
		return false, nil
	}
	level, err := call(ctx, c, action{"read the permission of " + login, "contents: write"}, func() (*gh.RepositoryPermissionLevel, *gh.Response, error) {
		return c.api().Repositories.GetPermissionLevel(ctx, c.owner, c.name, url.PathEscape(login))
	})
	if errors.Is(err, forge.ErrNotFound) { // the user, unless it is the repository
		_, err = c.Repository(ctx)
	}
	return level.GetPermission() == "admin" || level.GetPermission() == "write", err
}
