package meter

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/pullwright/pullwright/internal/text"
)

// Limits are what every request is held to.
type Limits struct {
	Context int `json:"context_tokens"`
	Reply   int `json:"reply_tokens"`
}

// Proxy meters one attempt.
type Proxy struct {
	URL string

	server     *url.URL
	limits     Limits
	onFailure  func(error)
	listening  *http.Server
	transcript *os.File
	active     sync.RWMutex // each call holds it for reading, so that Calls can wait for them all

	mu     sync.Mutex
	cached string // the last prompt and its reply
	calls  []Call
}

// Start listens on loopback, and appends a line of JSON for each call to the file transcript.
// onFailure hears of each fault that is the server's and not the agent's.
func Start(server *url.URL, limits Limits, transcript string, onFailure func(error)) (*Proxy, error) {
	file, err := os.OpenFile(transcript, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o644)
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		file.Close()
		return nil, err
	}
	p := &Proxy{URL: "http://" + listener.Addr().String(), server: server, limits: limits, onFailure: onFailure, transcript: file}
	// No other route is passed on, so no agent can reach the model unmetered.
	mux := http.NewServeMux()
	for _, route := range []string{"GET /api/version", "GET /api/tags", "GET /api/ps", "POST /api/show"} {
		mux.HandleFunc(route, p.lookup)
	}
	mux.HandleFunc("POST /api/chat", p.serve)
	mux.HandleFunc("POST /api/generate", p.serve)
	p.listening = &http.Server{Handler: mux, ReadHeaderTimeout: time.Minute}
	go func() { _ = p.listening.Serve(listener) }() // it ends with Close
	return p, nil
}

// Seen makes the next call count as if these messages had just been sent.
func (p *Proxy) Seen(messages []Message) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.cached = render(messages)
}

// Close ends any call that is under way, and returns all calls.
func (p *Proxy) Close() []Call {
	p.listening.Close()
	p.active.Lock()
	defer p.active.Unlock()
	p.transcript.Close()
	p.mu.Lock()
	defer p.mu.Unlock()
	calls := slices.Clone(p.calls)
	settle(calls)
	return calls
}

func (p *Proxy) serve(w http.ResponseWriter, r *http.Request) {
	p.active.RLock()
	defer p.active.RUnlock()
	body, messages, err := p.rewrite(r.Body)
	if err != nil {
		refuse(w, http.StatusBadRequest, err)
		return
	}
	prompt, start := render(messages), time.Now()
	p.mu.Lock()
	call := Call{Usage: Usage{Calls: 1, Estimated: 1}, PromptBytes: len(prompt), CachedBytes: commonStart(prompt, p.cached)}
	p.mu.Unlock()

	ending, err := p.forward(w, r, body, &call)
	if err != nil && r.Context().Err() != nil {
		ending, err = "hung up", nil
	} else if err != nil {
		ending = "failed: " + err.Error()
		p.onFailure(err)
	}
	call.Seconds = time.Since(start).Seconds()

	p.mu.Lock()
	defer p.mu.Unlock()
	// A request without a prompt only loads the model.
	if err == nil && len(messages) > 0 && !strings.HasPrefix(ending, refused) {
		p.calls, p.cached = append(p.calls, call), prompt+call.Reply
	}
	line := struct {
		Version int             `json:"version"`
		Request json.RawMessage `json:"request"`
		Ending  string          `json:"ending"`
		Call
	}{Version: 1, Request: body, Ending: ending, Call: call}
	if calls := append(slices.Clone(p.calls), call); len(messages) > 0 {
		settle(calls)
		line.Call = calls[len(calls)-1]
	}
	encoder := json.NewEncoder(p.transcript)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(line); err != nil && !errors.Is(err, os.ErrClosed) {
		p.onFailure(err)
	}
}

// rewrite applies the limits. Other fields keep their bytes, as the order of a schema's properties steers the reply.
func (p *Proxy) rewrite(body io.Reader) ([]byte, []Message, error) {
	raw, err := io.ReadAll(body)
	var fields map[string]json.RawMessage
	var request struct {
		Messages       []Message
		System, Prompt string
		Options        map[string]any
	}
	if err = cmp.Or(err, json.Unmarshal(raw, &fields), json.Unmarshal(raw, &request)); err != nil || fields == nil {
		return nil, nil, cmp.Or(err, errors.New("the request is not an object"))
	}
	if request.Options == nil {
		request.Options = map[string]any{}
	}
	if asked, _ := request.Options["num_predict"].(float64); asked < 1 || asked > float64(p.limits.Reply) {
		request.Options["num_predict"] = p.limits.Reply
	}
	// A change of num_ctx or shift between two agents would make the server load the model again.
	request.Options["num_ctx"] = p.limits.Context
	fields["shift"], fields["keep_alive"] = json.RawMessage("false"), json.RawMessage(`"30m"`)
	if fields["options"], err = json.Marshal(request.Options); err != nil {
		return nil, nil, err
	}
	for _, m := range []Message{{"system", request.System}, {"user", request.Prompt}} {
		if m.Content != "" {
			request.Messages = append(request.Messages, m)
		}
	}
	var rewritten bytes.Buffer
	encoder := json.NewEncoder(&rewritten)
	encoder.SetEscapeHTML(false)
	err = encoder.Encode(fields)
	return rewritten.Bytes(), request.Messages, err
}

// refused starts the ending of a request that the server would not take, such as one that is too long.
const refused = "refused: "

// forward passes the reply on as it comes, and counts it in call. An error is the server's, unless the client left.
func (p *Proxy) forward(w http.ResponseWriter, r *http.Request, body []byte, call *Call) (ending string, err error) {
	response, err := p.send(r, body)
	if err != nil {
		refuse(w, http.StatusBadGateway, err)
		return "", err
	}
	defer response.Body.Close()
	w.Header().Set("Content-Type", response.Header.Get("Content-Type"))
	w.WriteHeader(response.StatusCode)
	if response.StatusCode == http.StatusOK {
		return relay(w, response.Body, call)
	}
	var answer strings.Builder
	_, _ = io.Copy(io.MultiWriter(&answer, w), response.Body) // the status says enough
	if response.StatusCode == http.StatusBadRequest {
		return refused + text.Line(answer.String(), 300), nil
	}
	return "", fmt.Errorf("%s: %s", response.Status, text.Line(answer.String(), 300))
}

func relay(w http.ResponseWriter, from io.Reader, call *Call) (ending string, err error) {
	lines := bufio.NewScanner(from)
	lines.Buffer(nil, 8<<20)
	for lines.Scan() {
		var chunk struct {
			Message            struct{ Content, Thinking string }
			Response, Thinking string
			Error              string
			Done               bool
			Reason             string `json:"done_reason"`
			Read               int    `json:"prompt_eval_count"`
			Written            int    `json:"eval_count"`
		}
		if err := json.Unmarshal(lines.Bytes(), &chunk); err != nil {
			return "", fmt.Errorf("the reply is not JSON: %w", err)
		}
		piece := chunk.Message.Content + chunk.Response
		call.Reply += piece
		if piece+chunk.Message.Thinking+chunk.Thinking != "" {
			call.Written++
		}
		if chunk.Done && chunk.Read > 0 {
			call.Read, call.Written, call.Estimated = chunk.Read, chunk.Written, 0
		}
		if _, err := fmt.Fprintf(w, "%s\n", lines.Bytes()); (err != nil || http.NewResponseController(w).Flush() != nil) && !chunk.Done {
			return "hung up", nil //nolint:nilerr // the client may leave
		}
		switch {
		case chunk.Done:
			return cmp.Or(chunk.Reason, "stop"), nil
		case Repeating(chunk.Error):
			return "repeating", nil
		case chunk.Error != "":
			return "", errors.New(text.Line(chunk.Error, 300))
		}
	}
	return "", cmp.Or(lines.Err(), errors.New("the reply ended early"))
}

// Repeating recognises the error with which the server ends a reply that repeats one token. It is the model's fault.
func Repeating(message string) bool { return strings.Contains(message, "token repeat limit") }

func refuse(w http.ResponseWriter, status int, err error) {
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(map[string]string{"error": err.Error()}) // the client may have left
}
