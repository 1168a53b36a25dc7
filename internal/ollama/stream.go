package ollama

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/http"

	"github.com/ollama/ollama/api"
	"github.com/ollama/ollama/envconfig"
)

// maxLineBytes is the longest line of a reply that Ollama's own client reads.
const maxLineBytes = 8_000_000

// stream is api.Client.Chat with a buffer that grows as needed. That client allocates the longest line for every
// call, which is more than all else that a small run holds. It still makes the calls that have to be signed.
func (c *Client) stream(ctx context.Context, req *api.ChatRequest, take api.ChatResponseFunc) error {
	if envconfig.UseAuth() || c.address.Hostname() == "ollama.com" {
		return c.api.Chat(ctx, req, take)
	}
	payload, err := json.Marshal(req)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.address.JoinPath("api", "chat").String(), bytes.NewReader(payload))
	if err != nil {
		return err
	}
	request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/x-ndjson"}}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	refusal := api.StatusError{StatusCode: response.StatusCode, Status: response.Status}
	refused := response.StatusCode >= http.StatusBadRequest
	lines := bufio.NewScanner(response.Body)
	lines.Buffer(nil, maxLineBytes)
	for lines.Scan() {
		var line struct {
			api.ChatResponse
			Error string `json:"error"`
		}
		if json.Unmarshal(lines.Bytes(), &line) != nil {
			line.Error = lines.Text()
		}
		if refused {
			refusal.ErrorMessage = line.Error
			break
		}
		if line.Error != "" {
			return errors.New(line.Error)
		}
		if err := take(line.ChatResponse); err != nil {
			return err
		}
	}
	if refused {
		return refusal
	}
	return lines.Err()
}
