package ollama

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/ollama/ollama/api"

	"github.com/pullwright/pullwright/internal/llm"
)

const (
	// chatTries bounds the tries of a call that the server drops or is too busy for.
	chatTries  = 3
	retryPause = 300 * time.Millisecond
	// keepAlive keeps the model loaded while a long test suite runs between two calls.
	keepAlive = 30 * time.Minute
)

var (
	errUnfinished = errors.New("the reply was aborted before its end")
	errEnough     = errors.New("the reply will not end")
)

// timeoutError is a limit that ran out. Waiting as long again would not help, so it is not retried.
type timeoutError struct {
	what, setting string
	limit         time.Duration
}

func (e timeoutError) Error() string {
	return fmt.Sprintf("the model %s %s: raise timeouts.%s, or choose a smaller model", e.what, e.limit, e.setting)
}

// Chat sends one request, and tries again where the fault may pass.
func (c *Client) Chat(ctx context.Context, req llm.Request, onText func(string)) (llm.Reply, error) {
	window, err := c.Window(ctx, req.Model)
	if err != nil {
		return llm.Reply{}, err
	}
	for try := 1; ; try++ {
		reply, err := c.stream(ctx, chatRequest(req, window), req.MaxTokens, onText)
		if err == nil {
			return reply, c.checkAllRead(req, reply)
		}
		if _, timedOut := errors.AsType[timeoutError](err); timedOut {
			return llm.Reply{}, err
		}
		status := statusOf(err)
		final := status != 0 && status < 500 && status != http.StatusTooManyRequests
		if final || try == chatTries {
			return llm.Reply{}, c.explain(ctx, err, req.Model)
		}
		select {
		case <-ctx.Done():
			return llm.Reply{}, ctx.Err()
		case <-time.After(time.Duration(try) * retryPause):
		}
	}
}

// chatRequest turns truncation off: by default the server silently drops the start of a long prompt.
func chatRequest(req llm.Request, window int) *api.ChatRequest {
	messages := []api.Message{{Role: "system", Content: req.System}, {Role: "user", Content: req.User}}
	if req.Begun != "" {
		messages = append(messages, api.Message{Role: "assistant", Content: req.Begun})
	}
	return &api.ChatRequest{
		Model:     req.Model,
		Messages:  messages,
		Format:    req.Schema,
		Stream:    new(true),
		Truncate:  new(false),
		Shift:     new(false),
		Think:     &api.ThinkValue{Value: false},
		KeepAlive: &api.Duration{Duration: keepAlive},
		Options:   map[string]any{"num_ctx": window, "num_predict": req.MaxTokens, "temperature": req.Temperature, "seed": req.Seed},
	}
}

// stream reads one reply under the three time limits, and cancels one that will not end.
func (c *Client) stream(ctx context.Context, req *api.ChatRequest, maxTokens int, onText func(string)) (llm.Reply, error) {
	limits := c.settings.Timeouts
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	after := func(limit time.Duration, what, setting string) *time.Timer {
		return time.AfterFunc(limit, func() { cancel(timeoutError{what, setting, limit}) })
	}
	defer after(limits.Reply, "did not finish its reply in", "reply").Stop()
	silence := after(limits.FirstToken, "sent no first token in", "first_token")
	defer func() { silence.Stop() }()

	got := collector{maxTokens: maxTokens}
	err := c.api.Chat(ctx, req, func(chunk api.ChatResponse) error {
		if piece := chunk.Message.Thinking + chunk.Message.Content; piece != "" {
			silence.Stop()
			silence = after(limits.Idle, "went silent in mid-reply for", "idle")
			onText(piece)
		}
		return got.add(chunk)
	})
	if err != nil && strings.Contains(err.Error(), "token repeat limit") {
		got.reply.Ending = llm.Repeating
	}
	switch {
	case got.reply.Ending != "":
		got.reply.Text = got.text.String()
		return got.reply, nil
	case ctx.Err() != nil:
		return llm.Reply{}, context.Cause(ctx)
	case err != nil:
		return llm.Reply{}, err
	default:
		return llm.Reply{}, errUnfinished
	}
}

// checkAllRead catches an older server that ignored truncate:false. Words are a floor for tokens,
// and truncation leaves half a window, so only a count that is large yet far under the floor is suspect.
func (c *Client) checkAllRead(req llm.Request, reply llm.Reply) error {
	if c.version == "0.30.0" { // this version leaves cached tokens out of its count
		return nil
	}
	words := strings.Fields(req.System + " " + req.User)
	floor := max(len(words), len(strings.Join(words, " "))/8)
	if reply.Read >= 256 && reply.Read < floor*3/4 && floor-reply.Read > 500 {
		return fmt.Errorf("the server read only %d tokens of a prompt of at least %d, so it truncated the prompt: "+
			"update Ollama, or lower limits.context_tokens to the size that it allows", reply.Read, floor)
	}
	return nil
}
