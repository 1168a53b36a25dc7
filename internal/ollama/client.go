// Package ollama talks to an Ollama server through its own Go client.
package ollama

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/ollama/ollama/api"
	"github.com/ollama/ollama/envconfig"
	"github.com/ollama/ollama/types/model"

	"github.com/pullwright/pullwright/internal/llm"
	"github.com/pullwright/pullwright/internal/settings"
)

// Callers mend these two: one by starting the server, the other by pulling the model.
var (
	ErrUnreachable  = errors.New("cannot reach Ollama")
	ErrMissingModel = errors.New("is not installed")
)

// lookupTimeout bounds the requests that load no model.
const lookupTimeout = 15 * time.Second

// Client is an llm.Server. It is safe for concurrent use.
type Client struct {
	api      *api.Client
	address  *url.URL
	settings settings.Settings

	mu      sync.Mutex
	facts   map[string]llm.Facts
	version string
}

// New makes a client for the server in the settings, or else in OLLAMA_HOST. It sends nothing yet.
func New(s settings.Settings) (*Client, error) {
	address, err := parseHost(s.Ollama.Host)
	if err != nil {
		return nil, err
	}
	return &Client{api: api.NewClient(address, &http.Client{}), address: address, settings: s, facts: map[string]llm.Facts{}}, nil
}

// parseHost follows Ollama's own rule: a bare name means port 11434, a URL its scheme's port.
func parseHost(host string) (*url.URL, error) {
	address := envconfig.Host()
	if host != "" {
		bare := !strings.Contains(host, "://")
		if bare {
			host = "http://" + host
		}
		var err error
		address, err = url.Parse(host)
		if err != nil || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https" {
			return nil, errors.New("the Ollama host is not an address: write it as HOST:PORT or https://HOST")
		}
		if bare && address.Port() == "" {
			address.Host = net.JoinHostPort(address.Hostname(), "11434")
		}
	}
	// OLLAMA_HOST often holds the address that the server listens on, which not every system can dial.
	if ip := net.ParseIP(address.Hostname()); ip != nil && ip.IsUnspecified() {
		address.Host = net.JoinHostPort("127.0.0.1", cmp.Or(address.Port(), "80"))
	}
	return address, nil
}

// Host is the server's host and port.
func (c *Client) Host() string { return c.address.Host }

// Names are the ways in which an error may name the server.
func (c *Client) Names() []string {
	if c.Local() {
		return []string{c.Host()}
	}
	return []string{c.Host(), c.address.Hostname()}
}

// Local reports whether the server is on this machine.
func (c *Client) Local() bool {
	name := c.address.Hostname()
	return name == "localhost" || net.ParseIP(name).IsLoopback()
}

// Version asks for the server's version, which also shows that it is up.
// It is empty where a proxy passes on only some routes.
func (c *Client) Version(ctx context.Context) (string, error) {
	limited, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	version, err := c.api.Version(limited)
	if err != nil && statusOf(err) != http.StatusNotFound {
		return "", c.explain(ctx, err, "")
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.version = version
	return version, nil
}

// countsCachedTokens is false for version 0.30.0, which leaves them out of the tokens read.
func (c *Client) countsCachedTokens() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.version != "0.30.0"
}

// Describe asks the server about a model, once.
func (c *Client) Describe(ctx context.Context, name string) (llm.Facts, error) {
	c.mu.Lock()
	facts, known := c.facts[name]
	c.mu.Unlock()
	if known {
		return facts, nil
	}
	if err := c.refuseCloud(name, ""); err != nil {
		return facts, err
	}
	limited, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	shown, err := c.api.Show(limited, &api.ShowRequest{Model: name})
	if err != nil {
		return facts, c.explain(ctx, err, name)
	}
	if err := c.refuseCloud(name, shown.RemoteHost); err != nil {
		return facts, err
	}
	if len(shown.Capabilities) > 0 && !slices.Contains(shown.Capabilities, model.CapabilityCompletion) {
		return facts, fmt.Errorf("the model %s cannot write text: choose a chat model with --model", name)
	}
	parameters, _ := shown.ModelInfo["general.parameter_count"].(float64)
	facts.Parameters = int64(parameters)
	architecture, _ := shown.ModelInfo["general.architecture"].(string)
	for key, value := range shown.ModelInfo {
		ours := key == architecture+".context_length" || architecture == "" && strings.HasSuffix(key, ".context_length")
		if trained, ok := value.(float64); ok && ours && trained >= 1 {
			facts.MaxWindow = int(trained)
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.facts[name] = facts
	return facts, nil
}

// Fit takes the size as it is.
func (c *Client) Fit(_ context.Context, _ string, window int) (llm.Fitted, error) {
	return llm.Fitted{Window: window}, nil
}

func (c *Client) refuseCloud(name, remoteHost string) error {
	cloud := remoteHost != "" || strings.HasSuffix(name, ":cloud") || strings.HasSuffix(name, "-cloud")
	if cloud && !c.settings.Ollama.AllowCloud {
		return fmt.Errorf("the model %s runs in the cloud, so your code would leave this machine: "+
			"choose a local model, or set ollama.allow_cloud in your own config", name)
	}
	return nil
}

// Pull downloads a model.
func (c *Client) Pull(ctx context.Context, name string, progress func(status string, done, total int64)) error {
	finished := false
	err := c.api.Pull(ctx, &api.PullRequest{Model: name}, func(p api.ProgressResponse) error {
		finished = p.Status == "success"
		progress(p.Status, p.Completed, p.Total)
		return nil
	})
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err == nil && finished:
		return nil
	case err == nil:
		err = errors.New("the download ended early")
	}
	return fmt.Errorf("cannot pull %s: %w; check the name and the network, then try `ollama pull %s`", name, err, name)
}
