package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"runtime/debug"
	"sync"

	"github.com/ollama/ollama/api"
	"github.com/ollama/ollama/envconfig"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/settings"
)

// Callers mend these two: one by starting the server, the other by pulling the model.
var (
	ErrUnreachable = errors.New("cannot reach Ollama")
	ErrMissing     = errors.New("is not installed")
)

// Ollama talks to an Ollama server through Ollama's own client. It is safe for concurrent use.
type Ollama struct {
	*endpoint
	api      *api.Client
	settings settings.Settings

	mu      sync.Mutex
	version string
}

// newOllama follows Ollama's rule for the address: a bare name means port 11434, a URL its scheme's port.
// Ollama's own reader of OLLAMA_HOST would take a login for the host.
func newOllama(s settings.Settings) (*Ollama, error) {
	host := cmp.Or(s.Ollama.Host, envconfig.Var("OLLAMA_HOST"), "127.0.0.1")
	if host == "ollama.com" {
		host = "https://" + host
	}
	e, err := newEndpoint(host, s.Ollama.APIKey, "11434")
	if err != nil {
		return nil, fmt.Errorf("the Ollama host %w", err)
	}
	return &Ollama{endpoint: e, api: api.NewClient(e.address, &http.Client{Transport: freeing{e}}), settings: s}, nil
}

// freeing returns free memory to the system before each streamed response, for which Ollama's client then allocates
// 8 MB. That costs nothing if the pages are fresh, as few are touched. Pages that Go reuses are cleared, which would add
// half to a small run's memory.
type freeing struct{ http.RoundTripper }

func (f freeing) RoundTrip(req *http.Request) (*http.Response, error) {
	response, err := f.RoundTripper.RoundTrip(req)
	if req.Header.Get("Accept") == "application/x-ndjson" {
		debug.FreeOSMemory()
	}
	return response, err
}

// Version asks for the server's version, which also shows that it is up.
// It is empty where a proxy passes on only some routes.
func (o *Ollama) Version(ctx context.Context) (string, error) {
	limited, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	version, err := o.api.Version(limited)
	if err != nil && statusOf(err) != http.StatusNotFound {
		return "", o.explain(ctx, err, "")
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.version = version
	return version, nil
}

// knownVersion is what Version found, if it was called.
func (o *Ollama) knownVersion() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.version
}

// Pull downloads a model.
func (o *Ollama) Pull(ctx context.Context, name string, progress func(status string, done, total int64)) error {
	finished := false
	err := o.api.Pull(ctx, &api.PullRequest{Model: name}, func(p api.ProgressResponse) error {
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
	return fmt.Errorf("cannot pull %s: %s; check the name and the network, then try `ollama pull %s`", name, o.quote(err), name)
}

var lacksMemory = lazy.MustCompile(`(?i)memory|alloc`)

// explain turns the client's error into one that names the cause and the fix.
func (o *Ollama) explain(ctx context.Context, err error, model string) error {
	switch status, message := statusOf(err), o.quote(err); {
	case ctx.Err() != nil:
		return ctx.Err()
	case pastLimit(err):
		return err
	case o.untrusted(err) != nil:
		return o.untrusted(err)
	case unreached(err) != nil:
		return fmt.Errorf("%w at %s (%w): start it with `ollama serve`, or set OLLAMA_HOST", ErrUnreachable, o.Host(), unreached(err))
	case status == http.StatusNotFound && model != "":
		return fmt.Errorf("the model %s %w: run `ollama pull %s`, add --pull, or choose another with --model", model, ErrMissing, model)
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return fmt.Errorf("the Ollama server refused access (%s): give its key in ollama.api_key (PULLWRIGHT_OLLAMA_API_KEY), "+
			"or its login in the address, as in https://USER:PASSWORD@HOST", message)
	case lacksMemory.MatchString(message):
		return fmt.Errorf("the Ollama server lacks the memory for %s (%s): lower limits.context_tokens, or choose a smaller model", model, message)
	case status < http.StatusInternalServerError && overflows.MatchString(message):
		return fmt.Errorf("the prompt does not fit the context of %s (%s): shorten the request, lower limits.file_tokens, or raise limits.context_tokens", model, message)
	default:
		return fmt.Errorf("the Ollama server failed (%s): see its log, and check that OLLAMA_HOST points at Ollama", message)
	}
}
