// Package gitea is the forge for Gitea and Forgejo.
package gitea

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	sdk "code.gitea.io/sdk/gitea"

	"github.com/pullwright/pullwright/bot/internal/forge"
)

const (
	requestTimeout = 2 * time.Minute
	maxRedirects   = 5
	pageSize       = 50 // the most that a server gives by default
)

// Options says which repository to reach, and how.
type Options struct {
	URL   string // of the website, with its sub-path if it has one
	Repo  string // OWNER/REPO
	Token string // without one, only public repositories can be read
	// Waiting, if set, is told of each pause before a retry.
	Waiting func(reason string, pause time.Duration)
}

// Client is one repository on a Gitea or Forgejo server.
type Client struct {
	owner, name string
	site, token string
	http        *http.Client
	waiting     func(string, time.Duration)
	sleep       func(context.Context, time.Duration) error
	self        atomic.Pointer[forge.User]
}

var (
	_ forge.Forge   = (*Client)(nil)
	_ forge.Watcher = (*Client)(nil)
)

var repoName = regexp.MustCompile(`^(\w[\w.-]*)/(\.*[\w-][\w.-]*)$`)

// New checks the options. It sends nothing.
func New(o Options) (*Client, error) {
	parts := repoName.FindStringSubmatch(o.Repo)
	if parts == nil {
		return nil, fmt.Errorf("%.100q does not name a repository; write it as OWNER/REPO", o.Repo)
	}
	site, err := ParseURL(o.URL)
	if err != nil {
		return nil, err
	}
	token := strings.TrimSpace(o.Token)
	if strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return nil, &forge.Error{Kind: forge.ErrBadToken, Op: "use the token", Cause: "it holds a space or a character that no token has", Fix: "copy it again"}
	}
	return &Client{
		owner: parts[1], name: parts[2], site: site.String(), token: token, waiting: o.Waiting, sleep: forge.Sleep,
		http: &http.Client{Transport: asciiJSON{}, CheckRedirect: checkRedirect, Timeout: requestTimeout},
	}, nil
}

// ParseURL returns a server's address without a final slash. It also takes the address of its API.
func ParseURL(raw string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimSuffix(strings.TrimRight(raw, "/"), "/api/v1"))
	if err != nil || u.Scheme != "https" && u.Scheme != "http" || u.Host == "" || u.User != nil || u.RawQuery != "" || u.Fragment != "" {
		// The value is not shown, since it may hold a password.
		return nil, errors.New("forge.url is not a plain http(s) URL; set it, or PULLWRIGHT_FORGE_URL, like https://gitea.example.com")
	}
	return u, nil
}

var errRedirect = errors.New("the server redirects the request in a way that cannot be followed")

// checkRedirect keeps the token on its server, and a write from quietly becoming a read.
func checkRedirect(req *http.Request, via []*http.Request) error {
	first := via[0]
	if len(via) > maxRedirects || req.Method != first.Method || req.URL.Scheme != first.URL.Scheme || req.URL.Host != first.URL.Host {
		return errRedirect
	}
	return nil
}

// api returns a new SDK client, since each holds one context. It is told to ignore the server's version,
// which Forgejo counts in its own way.
func (c *Client) api(ctx context.Context) *sdk.Client {
	api, _ := sdk.NewClient(c.site, sdk.SetGiteaVersion(""), sdk.SetContext(ctx), sdk.SetHTTPClient(c.http), // these options cannot fail
		sdk.SetToken(c.token), sdk.SetUserAgent("pullwright"))
	return api
}

// get reads JSON where the SDK cannot. The token goes only to the API, as no other route takes it.
func get[T any](ctx context.Context, c *Client, path string) (result T, _ *sdk.Response, _ error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, c.site+path, nil)
	if err != nil {
		return result, nil, err
	}
	req.Header.Set("User-Agent", "pullwright")
	if c.token != "" && strings.HasPrefix(path, "/api/") {
		req.Header.Set("Authorization", "token "+c.token)
	}
	response, err := c.http.Do(req)
	if err != nil {
		return result, nil, err
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode == http.StatusOK {
		err = json.Unmarshal(data, &result)
	} else if err == nil {
		var refusal struct{ Message string }
		_ = json.Unmarshal(data, &refusal) // without words, the status has to do
		err = errors.New(refusal.Message)
	}
	return result, &sdk.Response{Response: response}, err
}

// request is one try, in the shape of the SDK's methods.
type request[T any] func() (T, *sdk.Response, error)

// call makes a request that is safe to repeat. what follows "cannot" in its errors.
func call[T any](ctx context.Context, c *Client, what string, try request[T]) (T, error) {
	return write(ctx, c, what, try, nil)
}

// write is forge.Persist for the SDK.
func write[T any](ctx context.Context, c *Client, what string, try request[T], done func() (T, bool, error)) (T, error) {
	var response *sdk.Response
	explain := func(err error) (*forge.Error, time.Duration) { return c.explain(what, response, err) }
	return forge.Persist(ctx, forge.Retry{Explain: explain, Waiting: c.waiting, Sleep: c.sleep}, func() (result T, err error) {
		result, response, err = try()
		return result, err
	}, done)
}

// list reads every page. A short page need not be the last: the server has its own limit, and drops what
// the reader may not see only after it has cut the page.
func list[T any](ctx context.Context, c *Client, what string, id func(T) int64, get func(sdk.ListOptions) ([]T, *sdk.Response, error)) ([]T, error) {
	var all []T
	seen := map[int64]bool{}
	for page := 1; ; page++ {
		var response *sdk.Response
		items, err := call(ctx, c, what, func() (items []T, _ *sdk.Response, err error) {
			items, response, err = get(sdk.ListOptions{Page: page, PageSize: pageSize})
			return items, response, err
		})
		if err != nil {
			return nil, err
		}
		before := len(all)
		for _, item := range items {
			if !seen[id(item)] {
				seen[id(item)], all = true, append(all, item)
			}
		}
		if total, err := strconv.Atoi(response.Header.Get("X-Total-Count")); len(all) == before || err == nil && len(all) >= total {
			return all, nil
		}
	}
}

// Repository implements forge.Forge. The clone's URL is on the address that was set, whatever the server
// calls itself, so that the token goes nowhere else.
func (c *Client) Repository(ctx context.Context) (forge.Repository, error) {
	repo, err := c.repository(ctx)
	if err != nil {
		return forge.Repository{}, err
	}
	repository := toRepository(repo)
	repository.CloneURL = c.site + "/" + repo.FullName + ".git"
	return repository, nil
}

func (c *Client) repository(ctx context.Context) (*sdk.Repository, error) {
	return call(ctx, c, "read "+c.owner+"/"+c.name, func() (*sdk.Repository, *sdk.Response, error) {
		return c.api(ctx).GetRepo(c.owner, c.name)
	})
}

// Self implements forge.Forge.
func (c *Client) Self(ctx context.Context) (forge.User, error) {
	if self := c.self.Load(); self != nil {
		return *self, nil
	}
	const what = "tell whose token this is"
	user, err := call(ctx, c, what, c.api(ctx).GetMyUserInfo)
	if err != nil {
		return forge.User{}, err
	}
	self := toUser(user)
	if self.Login == "" { // it would equal every deleted account
		return forge.User{}, &forge.Error{Kind: forge.ErrBadToken, Op: what, Cause: "the server names no account for it", Fix: tokenFix}
	}
	c.self.Store(&self)
	return self, nil
}
