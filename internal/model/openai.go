package model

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

	"github.com/pullwright/pullwright/internal/settings"
	"github.com/pullwright/pullwright/internal/text"
)

// openAI talks to a server that has OpenAI's chat API: llama.cpp, LM Studio or vLLM. It is safe for concurrent use.
//
// It uses net/http, because it needs one route and fields that only local servers have. OpenAI's own variables are
// not read: they would send a user's code to a cloud that was set up for another program.
type openAI struct {
	*endpoint
	http     *http.Client
	timeouts settings.Timeouts

	mu sync.Mutex
	// refused holds, for each model, the fields that its server does not take.
	refused map[string][]string
}

func newOpenAI(s settings.Settings) (*openAI, error) {
	given := strings.TrimSpace(s.OpenAI.URL)
	if given == "" {
		return nil, errors.New("a model's name starts with " + OpenAIPrefix + ", and no such server is set: " +
			"set PULLWRIGHT_OPENAI_URL, or openai.url in your own config, to an address such as http://127.0.0.1:8080/v1")
	}
	e, err := newEndpoint(given, s.OpenAI.APIKey, "")
	if err != nil {
		return nil, fmt.Errorf("openai.url %w", err)
	}
	e.address.Path = cmp.Or(strings.TrimSuffix(strings.TrimRight(e.address.Path, "/"), "/chat/completions"), "/v1")
	// A redirect could lead a prompt to a host that nobody chose.
	direct := &http.Client{Transport: e, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	return &openAI{endpoint: e, http: direct, timeouts: s.Timeouts, refused: map[string][]string{}}, nil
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

// Describe asks the server about a model, each server's way. This API has no way to choose a context size, so the
// largest is the one that the server was started with.
func (o *openAI) Describe(ctx context.Context, name string) (Facts, error) {
	found, err := o.find(ctx, strings.TrimPrefix(name, OpenAIPrefix))
	if err != nil {
		return Facts{}, err
	}
	facts := Facts{Parameters: found.Meta.Parameters, MaxWindow: found.VLLM, Levels: []string{Off, "low", On, "medium", "high"}, LevelsGuessed: true}
	if found.OwnedBy == "llamacpp" {
		var props struct {
			Slot struct {
				Context int `json:"n_ctx"`
			} `json:"default_generation_settings"`
			Template string `json:"chat_template"`
		}
		route := o.address.JoinPath("../props")
		route.RawQuery = url.Values{"model": {found.ID}}.Encode()
		_ = o.get(ctx, route, &props) // a proxy may pass on only /v1
		if facts.MaxWindow = props.Slot.Context; props.Template != "" {
			facts.Levels, facts.LevelsGuessed = templateLevels(props.Template), false
		}
	} else if found.VLLM == 0 {
		var list struct{ Data []listed }
		_ = o.get(ctx, o.address.JoinPath("../api/v0/models"), &list) // only LM Studio has it
		if i := slices.IndexFunc(list.Data, func(l listed) bool { return l.ID == found.ID }); i >= 0 {
			facts.MaxWindow = list.Data[i].LMStudio
		}
	}
	return facts, nil
}

// templateLevels reads the levels of thinking from the variables that a Jinja chat template uses.
func templateLevels(template string) (levels []string) {
	if strings.Contains(template, "enable_thinking") {
		levels = []string{Off, On}
	}
	if strings.Contains(template, "reasoning_effort") {
		levels = append(levels, "low", "medium", "high")
	}
	return levels
}

// Load takes the size as it is: the server has loaded the model already.
func (o *openAI) Load(_ context.Context, _ string, window int, _ bool) (Loaded, error) {
	return Loaded{Window: window}, nil
}

func (o *openAI) find(ctx context.Context, name string) (listed, error) {
	var list struct{ Data []listed }
	if err := o.get(ctx, o.address.JoinPath("models"), &list); err != nil {
		return listed{}, o.explain(ctx, err, name)
	}
	var names []string
	for _, model := range list.Data {
		// llama.cpp with one model answers to any name.
		if model.ID == name || model.OwnedBy == "llamacpp" && len(list.Data) == 1 {
			return model, nil
		}
		names = append(names, OpenAIPrefix+model.ID)
	}
	return listed{}, fmt.Errorf("the server at %s has no model %q: load it there, or choose one that it has (%s)",
		o.Host(), name, cmp.Or(text.Line(strings.Join(names, ", "), 400), "none"))
}

func (o *openAI) get(ctx context.Context, route *url.URL, into any) error {
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	body, err := o.open(ctx, http.MethodGet, route, nil)
	if err != nil {
		return err
	}
	defer body.Close()
	return json.NewDecoder(io.LimitReader(body, maxLineBytes)).Decode(into)
}

func (o *openAI) open(ctx context.Context, method string, route *url.URL, payload []byte) (io.ReadCloser, error) {
	req, err := http.NewRequestWithContext(ctx, method, route.String(), bytes.NewReader(payload))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Content-Type", "application/json")
	response, err := o.http.Do(req)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		response.Body.Close()
		return nil, refusal{response.StatusCode, response.Status}
	}
	return response.Body, nil
}

// explain turns an error into one that names the cause and the fix.
func (o *openAI) explain(ctx context.Context, err error, model string) error {
	switch status, message := statusOf(err), o.quote(err); {
	case ctx.Err() != nil:
		return ctx.Err()
	case pastLimit(err):
		return err
	case o.untrusted(err) != nil:
		return o.untrusted(err)
	case unreached(err) != nil:
		return fmt.Errorf("cannot reach the model server at %s (%w): start it, or mend openai.url", o.Host(), unreached(err))
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return fmt.Errorf("the model server refused access (%s): set PULLWRIGHT_OPENAI_API_KEY to its key", message)
	case overflows.MatchString(message):
		return fmt.Errorf("the prompt does not fit the context of %s (%s): start the server with a longer context, or lower limits.context_tokens to its size", model, message)
	default:
		return fmt.Errorf("the model server failed (%s): see its log, and check that openai.url is its API's address, which mostly ends in /v1", message)
	}
}
