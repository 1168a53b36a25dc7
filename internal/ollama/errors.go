package ollama

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"github.com/ollama/ollama/api"

	"github.com/pullwright/pullwright/internal/llm"
	"github.com/pullwright/pullwright/internal/text"
)

// statusOf returns the HTTP status behind an error, or 0.
func statusOf(err error) int {
	if status, ok := errors.AsType[api.StatusError](err); ok {
		return status.StatusCode
	}
	if denied, ok := errors.AsType[api.AuthorizationError](err); ok {
		return denied.StatusCode
	}
	return 0
}

// explain turns the client's error into one that names the cause and the fix.
func (c *Client) explain(ctx context.Context, err error, model string) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if transport, ok := errors.AsType[*url.Error](err); ok {
		return fmt.Errorf("%w at %s (%w): start it with `ollama serve`, or set OLLAMA_HOST", ErrUnreachable, c.Host(), transport.Err)
	}
	message := text.Line(err.Error(), 300)
	switch status := statusOf(err); {
	case status == http.StatusNotFound && model != "":
		return fmt.Errorf("the model %s %w: run `ollama pull %s`, add --pull, or choose another with --model", model, ErrMissingModel, model)
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return fmt.Errorf("the Ollama server refused access (%s): check its sign-in, or the proxy in front of it", message)
	case status == http.StatusBadRequest && llm.Overflows(message):
		return fmt.Errorf("the prompt does not fit the context of %s (%s): shorten the request, lower limits.file_tokens, or raise limits.context_tokens", model, message)
	default:
		return fmt.Errorf("the Ollama server failed (%s): see its log, and check that OLLAMA_HOST points at Ollama", message)
	}
}
