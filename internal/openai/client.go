// Package openai talks to a local server that has OpenAI's chat API: llama.cpp, LM Studio or vLLM.
//
// It uses net/http, because it needs one route and fields that only local servers have. OpenAI's own variables are
// not read: they would send a user's code to a cloud that was set up for another program.
package openai

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/pullwright/pullwright/internal/llm"
	"github.com/pullwright/pullwright/internal/settings"
	"github.com/pullwright/pullwright/internal/text"
)

// Prefix marks a model's name as one of this server's.
const Prefix = "openai:"

const (
	lookupTimeout = 15 * time.Second
	maxBodyBytes  = 8 << 20
)

// Client is an llm.Server, for models whose names start with Prefix. It is safe for concurrent use.
type Client struct {
	address  *url.URL
	settings settings.Settings

	mu    sync.Mutex
	facts map[string]llm.Facts
	// unbegun holds the models whose server refuses a reply that was begun for it.
	unbegun map[string]bool
}

// New makes a client for the server in the settings. It sends nothing yet.
func New(s settings.Settings) (*Client, error) {
	given := strings.TrimSpace(s.OpenAI.URL)
	if given == "" {
		return nil, errors.New("a model's name starts with " + Prefix + ", and no such server is set: " +
			"set PULLWRIGHT_OPENAI_URL, or openai.url in your own config, to an address such as http://127.0.0.1:8080/v1")
	}
	if !strings.Contains(given, "://") {
		given = "http://" + given
	}
	address, err := url.Parse(given)
	if err != nil || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, errors.New("openai.url is not an address: write it as http://HOST:PORT/v1")
	}
	address.Path = cmp.Or(strings.TrimSuffix(strings.TrimRight(address.Path, "/"), "/chat/completions"), "/v1")
	return &Client{address: address, settings: s, facts: map[string]llm.Facts{}, unbegun: map[string]bool{}}, nil
}

// Private lists what an error may show and a record may not hold.
func (c *Client) Private() []string {
	names := []string{c.address.Host, c.settings.OpenAI.APIKey}
	if name := c.address.Hostname(); name != "localhost" && name != "127.0.0.1" {
		names = append(names, name)
	}
	return names
}

// listed is a model in a server's list. Each server has its own field for the context size.
type listed struct {
	ID       string `json:"id"`
	OwnedBy  string `json:"owned_by"`
	VLLM     int    `json:"max_model_len"`
	LMStudio int    `json:"loaded_context_length"`
	Meta     struct {
		Parameters int64 `json:"n_params"`
	}
}

// Describe asks the server about a model, once. This API has no way to choose a context size, so the largest is the
// one that the server was started with.
func (c *Client) Describe(ctx context.Context, model string) (llm.Facts, error) {
	c.mu.Lock()
	facts, known := c.facts[model]
	c.mu.Unlock()
	if known {
		return facts, nil
	}
	found, err := c.find(ctx, strings.TrimPrefix(model, Prefix))
	if err != nil {
		return facts, err
	}
	facts = llm.Facts{Parameters: found.Meta.Parameters, MaxWindow: c.served(ctx, found)}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.facts[model] = facts
	return facts, nil
}

// Fit takes the size as it is: the server has loaded the model already.
func (c *Client) Fit(_ context.Context, _ string, window int) (llm.Fitted, error) {
	return llm.Fitted{Window: window}, nil
}

func (c *Client) find(ctx context.Context, name string) (listed, error) {
	var list struct{ Data []listed }
	if err := c.get(ctx, c.address.JoinPath("models"), &list); err != nil {
		return listed{}, c.explain(ctx, err, name)
	}
	var names []string
	for _, model := range list.Data {
		// llama.cpp with one model answers to any name.
		if model.ID == name || model.OwnedBy == "llamacpp" && len(list.Data) == 1 {
			return model, nil
		}
		names = append(names, Prefix+model.ID)
	}
	return listed{}, fmt.Errorf("the server at %s has no model %q: load it there, or choose one that it has (%s)",
		c.address.Host, name, cmp.Or(text.Line(strings.Join(names, ", "), 400), "none"))
}

// served finds a model's context size, each server's way. It is 0 where the server does not tell.
func (c *Client) served(ctx context.Context, model listed) int {
	if model.VLLM > 0 {
		return model.VLLM
	}
	if model.OwnedBy == "llamacpp" {
		var props struct {
			Slot struct {
				Context int `json:"n_ctx"`
			} `json:"default_generation_settings"`
		}
		route := c.address.JoinPath("../props")
		route.RawQuery = url.Values{"model": {model.ID}}.Encode()
		_ = c.get(ctx, route, &props) // a proxy may pass on only /v1
		return props.Slot.Context
	}
	var list struct{ Data []listed }
	_ = c.get(ctx, c.address.JoinPath("../api/v0/models"), &list) // only LM Studio has it
	if i := slices.IndexFunc(list.Data, func(l listed) bool { return l.ID == model.ID }); i >= 0 {
		return list.Data[i].LMStudio
	}
	return 0
}

func (c *Client) get(ctx context.Context, route *url.URL, into any) error {
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	body, err := c.open(ctx, http.MethodGet, route, nil)
	if err != nil {
		return err
	}
	defer body.Close()
	return json.NewDecoder(io.LimitReader(body, maxBodyBytes)).Decode(into)
}

// direct follows no redirect, which could lead a prompt to a host that nobody chose.
var direct = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

func (c *Client) open(ctx context.Context, method string, route *url.URL, payload []byte) (io.ReadCloser, error) {
	req, err := http.NewRequestWithContext(ctx, method, route.String(), bytes.NewReader(payload))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Content-Type", "application/json")
	if key := strings.TrimSpace(c.settings.OpenAI.APIKey); key != "" {
		req.Header.Set("Authorization", "Bearer "+key)
	}
	resp, err := direct.Do(req)
	if err != nil {
		return nil, err
	}
	if resp.StatusCode != http.StatusOK {
		defer resp.Body.Close()
		said, _ := io.ReadAll(io.LimitReader(resp.Body, 1<<16)) // the status is the error; this only adds to it
		return nil, refusal{resp.StatusCode, cmp.Or(messageOf(said), resp.Status)}
	}
	return resp.Body, nil
}
