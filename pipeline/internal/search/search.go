// Package search asks a SearXNG server about an error. It reads the server's excerpts, and fetches no page.
package search

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/settings"
	"github.com/pullwright/pullwright/internal/text"
)

const (
	mostResults = 3
	answerBytes = 4 << 20
	sourceBytes = 300
)

// Client talks to one server.
type Client struct {
	address *url.URL
	http    *http.Client
}

// New checks the address, and sends nothing. No error of this package repeats the address, which may hold a password.
func New(s settings.Search) (*Client, error) {
	address, err := url.Parse(s.URL)
	if err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Hostname() == "" || address.RawQuery != "" {
		return nil, errors.New("search.url is not the address of a SearXNG server: write it as http://HOST:PORT, with no query, or remove it")
	}
	address.Path = strings.TrimSuffix(strings.TrimRight(address.Path, "/"), "/search") + "/search"
	// A query goes to the server that the user named, and to no other.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Client{address, &http.Client{Timeout: s.Timeout, CheckRedirect: stay}}, nil
}

// Host is the server's host and port.
func (c *Client) Host() string { return c.address.Host }

type result struct{ URL, Title, Content string }

// Find returns the first few results as text for a prompt, and their addresses.
func (c *Client) Find(ctx context.Context, query string) (excerpts string, sources []string, err error) {
	results, err := c.get(ctx, query)
	var parts []string
	for _, r := range results {
		source, err := url.Parse(r.URL)
		if err != nil || source.Scheme != "http" && source.Scheme != "https" || len(r.URL) > sourceBytes || strings.TrimSpace(r.Content) == "" {
			continue
		}
		if source.User = nil; len(sources) < mostResults && !slices.Contains(sources, source.String()) {
			sources, parts = append(sources, source.String()), append(parts, text.Line(r.Title, 120)+"\n"+text.Line(r.Content, 400))
		}
	}
	return strings.Join(parts, "\n\n"), sources, err
}

func (c *Client) get(ctx context.Context, query string) ([]result, error) {
	address := *c.address
	address.RawQuery = url.Values{"q": {query}, "format": {"json"}, "language": {"en"}}.Encode()
	request := &http.Request{Method: http.MethodGet, URL: &address, Header: http.Header{"Accept": {"application/json"}, "User-Agent": {"Pullwright"}}}
	response, err := c.http.Do(request.WithContext(ctx))
	if err != nil {
		return nil, trouble(err, "the server cannot be reached; start it, or mend search.url")
	}
	defer response.Body.Close()
	switch status := response.StatusCode; {
	case status == http.StatusForbidden:
		return nil, errors.New("the server refuses (403); add json to search.formats in its settings.yml")
	case status == http.StatusTooManyRequests:
		return nil, errors.New("the server limits its use (429); let this machine past its limiter")
	case status/100 == 3:
		return nil, fmt.Errorf("the server redirects (%d); set search.url to the address that it leads to", status)
	case status != http.StatusOK:
		return nil, fmt.Errorf("the server answered %d; check search.url and the server's log", status)
	}
	var answer struct{ Results []result }
	if err := json.NewDecoder(io.LimitReader(response.Body, answerBytes)).Decode(&answer); err != nil || answer.Results == nil {
		return nil, trouble(err, "the answer is not SearXNG's JSON; check search.url")
	}
	return answer.Results, nil
}

func trouble(err error, otherwise string) error {
	if errors.Is(err, context.DeadlineExceeded) {
		return errors.New("the server did not answer in time; raise search.timeout")
	}
	return errors.New(otherwise)
}
