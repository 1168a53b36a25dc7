package openai

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/pullwright/pullwright/internal/llm"
	"github.com/pullwright/pullwright/internal/text"
)

// refusal is a server's own error. Its status is 0 in mid-stream.
type refusal struct {
	status  int
	message string
}

func (r refusal) Error() string { return r.message }

func statusOf(err error) int {
	refused, _ := errors.AsType[refusal](err)
	return refused.status
}

// messageOf reads an error's body. `error` is a string from LM Studio, and an object from the others.
func messageOf(body []byte) string {
	var flat struct{ Error, Message string }
	var nested struct{ Error struct{ Message string } }
	_, _ = json.Unmarshal(body, &flat), json.Unmarshal(body, &nested) // at most one fits
	return cmp.Or(flat.Error, nested.Error.Message, flat.Message, strings.TrimSpace(string(body)))
}

// explain turns an error into one that names the cause and the fix.
func (c *Client) explain(ctx context.Context, err error, model string) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if errors.Is(err, llm.ErrTimeout) {
		return err
	}
	if transport, ok := errors.AsType[*url.Error](err); ok {
		return fmt.Errorf("cannot reach the model server at %s (%w): start it, or mend openai.url", c.address.Host, transport.Err)
	}
	message := err.Error()
	if key := strings.TrimSpace(c.settings.OpenAI.APIKey); key != "" {
		message = strings.ReplaceAll(message, key, "<key>")
	}
	message = text.Line(message, 300)
	switch status := statusOf(err); {
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return fmt.Errorf("the model server refused access (%s): set PULLWRIGHT_OPENAI_API_KEY to its key", message)
	case llm.Overflows(message):
		return fmt.Errorf("the prompt does not fit the context of %s (%s): start the server with a longer context, or lower limits.context_tokens to its size", model, message)
	default:
		return fmt.Errorf("the model server failed (%s): see its log, and check that openai.url is its API's address, which mostly ends in /v1", message)
	}
}
