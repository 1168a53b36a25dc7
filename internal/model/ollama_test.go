package model

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ollama/ollama/api"
	"github.com/ollama/ollama/model/renderers"
	ollamamodel "github.com/ollama/ollama/types/model"

	"github.com/pullwright/pullwright/internal/settings"
)

func connect(t *testing.T, s settings.Settings) *Servers {
	t.Helper()
	servers, err := New(s)
	if err != nil {
		t.Fatal(err)
	}
	return servers
}

func serveOllama(t *testing.T, handler http.HandlerFunc) settings.Settings {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	s := settings.Default()
	s.Ollama.Host = server.URL
	return s
}

// chatting answers each chat with the lines that answer sends, and keeps the requests.
func chatting(t *testing.T, answer func(req api.ChatRequest, send func(api.ChatResponse) bool)) (*Servers, func() []api.ChatRequest) {
	requests := make(chan api.ChatRequest, 10)
	servers := connect(t, serveOllama(t, func(w http.ResponseWriter, r *http.Request) {
		var req api.ChatRequest
		if json.NewDecoder(r.Body).Decode(&req) == nil {
			requests <- req
			answer(req, func(line api.ChatResponse) bool { return json.NewEncoder(w).Encode(line) == nil })
		}
	}))
	return servers, func() (got []api.ChatRequest) {
		for len(requests) > 0 {
			got = append(got, <-requests)
		}
		return got
	}
}

func says(content string) api.ChatResponse {
	return api.ChatResponse{Message: api.Message{Content: content}}
}
func thinks(s string) api.ChatResponse { return api.ChatResponse{Message: api.Message{Thinking: s}} }
func done(reason string, read, written int) api.ChatResponse {
	return api.ChatResponse{Done: true, DoneReason: reason, Metrics: api.Metrics{PromptEvalCount: read, EvalCount: written}}
}
func ignore(Piece) {}

func TestOllamaAddress(t *testing.T) {
	for host, want := range map[string]string{
		"": "http://127.0.0.1:11434", "0.0.0.0": "http://127.0.0.1:11434", ":1": "http://127.0.0.1:1", `"box" `: "http://box:11434",
		"box:1": "http://box:1", "https://box/llm": "https://box/llm", "[::1]": "http://[::1]:11434", "::1": "http://[::1]:11434",
		"http://[::1]": "http://[::1]", "me:word@box": "http://box:11434", "https://me:w@r#d?@box:1/llm": "https://box:1/llm",
		"ftp://me:word@box": "is not an address", "me:word@box:port": "is not an address", "http://me:word/x@box": "as %2F",
	} {
		t.Setenv("OLLAMA_HOST", host)
		client, err := newOllama(settings.Default())
		if err != nil && (!strings.Contains(err.Error(), want) || strings.Contains(err.Error(), ":word")) || err == nil && client.address.String() != want {
			t.Errorf("%q: %v, %v", host, client, err)
		}
	}
}

func TestSignInIsSentAndNeverShown(t *testing.T) {
	for _, c := range []struct{ login, key, header string }{
		{"me:s3cret%2Fw@rd@", "", "Basic bWU6czNjcmV0L3dAcmQ="},
		{"me:s3cret100%@", "", "Basic bWU6czNjcmV0MTAwJQ=="},
		{"", " s3cret\n", "Bearer s3cret"},
	} {
		s := serveOllama(t, func(w http.ResponseWriter, r *http.Request) {
			if got := r.Header.Get("Authorization"); got != c.header {
				t.Errorf("%s got %q, want %q", r.URL.Path, got, c.header)
			}
			_, password, _ := r.BasicAuth()
			http.Error(w, fmt.Sprintf(`{"detail":"bad %s %s"}`, c.header, password), http.StatusUnauthorized) // as Open WebUI words errors
		})
		s.Ollama.Host, s.Ollama.APIKey = strings.Replace(s.Ollama.Host, "//", "//"+c.login, 1), c.key
		servers := connect(t, s)
		_, described := servers.Describe(t.Context(), "m")
		_, chatted := servers.Chat(t.Context(), Request{Model: "m"}, ignore)
		said := errors.Join(described, chatted, servers.Ollama.Pull(t.Context(), "m", nil)).Error()
		if secret := strings.Fields(c.header)[1]; strings.Count(said, "ollama.api_key") != 2 || strings.Contains(said, "s3cret") ||
			strings.Contains(said, secret) || !slices.Contains(servers.Private(), secret) {
			t.Errorf("%s\nprivate: %q", said, servers.Private())
		}
	}
}

func TestSignInDoesNotFollowARedirectToAnotherHost(t *testing.T) {
	other := serveOllama(t, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"version":"1%s"}`, r.Header.Get("Authorization"))
	})
	s := serveOllama(t, func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, other.Ollama.Host, http.StatusTemporaryRedirect)
	})
	s.Ollama.APIKey = "s3cret"
	if version, err := connect(t, s).Ollama.Version(t.Context()); version != "1" {
		t.Error(version, err)
	}
}

func TestPrivateCAIsNamed(t *testing.T) {
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	s := settings.Default()
	s.Ollama.Host = server.URL
	if _, err := connect(t, s).Ollama.Version(t.Context()); !strings.Contains(fmt.Sprint(err), "SSL_CERT_FILE") || errors.Is(err, ErrUnreachable) {
		t.Error(err)
	}
}

// The options are merged as Ollama's server merges them: its defaults, then the model's, then the request's.
func TestTheModelsOwnPenaltiesAreOverridden(t *testing.T) {
	servers, requests := chatting(t, func(_ api.ChatRequest, send func(api.ChatResponse) bool) { send(done("stop", 1, 1)) })
	for penalty, want := range map[bool][3]float32{false: {0, 0, 1}, true: {1, 0, 1.1}} {
		_, err := servers.Chat(t.Context(), Request{Model: "m", Penalty: penalty}, ignore)
		options := api.DefaultOptions()
		shipped := map[string]any{"presence_penalty": 1.5, "frequency_penalty": 0.5, "repeat_penalty": 1.3}
		err = errors.Join(err, options.FromMap(shipped), options.FromMap(requests()[0].Options))
		if got := [3]float32{options.PresencePenalty, options.FrequencyPenalty, options.RepeatPenalty}; err != nil || got != want {
			t.Errorf("got %v, %v, want %v", got, err, want)
		}
	}
}

func describe(t *testing.T, version string, shown api.ShowResponse, change func(*settings.Settings)) (Facts, Profile) {
	t.Helper()
	s := serveOllama(t, func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(struct {
			api.ShowResponse
			Version string `json:"version"`
		}{shown, version})
	})
	change(&s)
	servers := connect(t, s)
	_, failed := servers.Ollama.Version(t.Context())
	facts, err := servers.Describe(t.Context(), "m")
	if err = errors.Join(failed, err); err != nil {
		t.Fatal(err)
	}
	profile, _ := NewProfile("m", facts, s)
	return facts, profile
}

var canThink = []ollamamodel.Capability{ollamamodel.CapabilityCompletion, ollamamodel.CapabilityThinking}

// rendered is a model as Ollama shows one that has a built-in renderer.
func rendered(name string) api.ShowResponse {
	return api.ShowResponse{Modelfile: "FROM x\nRENDERER " + name + "\n", Template: "{{ .Prompt }}", Thinking: renderers.ThinkingForRenderer(name)}
}

func TestThinkingFollowsWhatTheModelOffers(t *testing.T) {
	small := rendered("qwen3.5")
	small.Details.ParameterSize = "873M"
	models := map[string]api.ShowResponse{
		"qwen3.5": rendered("qwen3.5"), "qwen3.8": rendered("qwen3.8"), "gpt-oss": rendered("harmony"), "coder": rendered("qwen3-coder"), "small": small,
		"old": {Capabilities: canThink}, "old gpt-oss": {Capabilities: canThink, Details: api.ModelDetails{Family: "gptoss"}},
	}
	for _, c := range [][3]string{ // the levels of a first attempt, a correction, the plan and the critic
		{"qwen3.5", "auto", "off on on off"}, {"qwen3.5", "off", "off off off off"}, {"qwen3.5", "high", "on on on on"},
		{"qwen3.8", "auto", "off medium medium off"}, {"qwen3.8", "high", "xhigh xhigh xhigh xhigh"},
		{"gpt-oss", "auto", "low medium medium low"}, {"gpt-oss", "off", "low low low low"}, {"gpt-oss", "high", "high high high high"},
		{"coder", "on", "off off off off"}, {"small", "auto", "off off off off"}, {"small", "on", "on on on on"},
		{"old", "auto", "off on on off"}, {"old gpt-oss", "off", "low low low low"},
	} {
		_, p := describe(t, "0.40.4", models[c[0]], func(s *settings.Settings) { s.Think = c[1] })
		levels := []string{p.LevelFor(settings.RoleCoder, false), p.LevelFor(settings.RoleCoder, true), p.LevelFor(settings.RolePlanner, false), p.LevelFor(settings.RoleCritic, false)}
		if got := strings.Join(levels, " "); got != c[2] || p.Begin && levels[0] != Off {
			t.Errorf("%s with think=%s: %s, want %s; %+v", c[0], c[1], got, c[2], p)
		}
	}
}

func TestRepliesAreBegunOnlyWhereTheTemplateContinuesThem(t *testing.T) {
	const closing = `{{ range .Messages }}<{{ .Role }}>{{ .Content }}<end>{{ end }}<assistant>`
	for _, c := range []struct {
		shown api.ShowResponse
		want  string
	}{
		{rendered("gemma4"), "closes"}, {rendered("glm-4.7"), "closes"}, {rendered("nemotron-3-nano"), "closes"}, {rendered("deepseek3.1"), "closes"},
		{rendered("qwen3.5"), "leaves out"}, {rendered("from-the-future"), "cannot be tried"}, {rendered("qwen3-coder"), ""},
		{api.ShowResponse{Template: closing}, "closes"},
		{api.ShowResponse{Template: `<user>{{ .Prompt }}<end><assistant>{{ .Response }}<end>`}, ""},
		{api.ShowResponse{Template: `{% for m in messages %}{{ m.content }}{% endfor %}`}, ""},
		{api.ShowResponse{Capabilities: canThink}, "cannot be tried"},
	} {
		facts, profile := describe(t, "0.40.4", c.shown, func(*settings.Settings) {})
		if !strings.Contains(facts.NoBegin, c.want) || profile.Begin != (c.want == "") {
			t.Errorf("%s%s: %q, want %q", c.shown.Modelfile, c.shown.Template, facts.NoBegin, c.want)
		}
	}
}

func TestWarnings(t *testing.T) {
	for _, c := range []struct {
		version, family string
		parallel        int
		want            string
	}{{"0.31.1", "qwen35", 1, "ignore the JSON schema"}, {"0.31.2", "qwen35", 1, ""}, {"", "llama", 4, ""}, {"0.40.4", "qwen35", 4, "set parallel to 1"}} {
		shown := api.ShowResponse{Capabilities: canThink, Details: api.ModelDetails{Family: c.family}}
		facts, _ := describe(t, c.version, shown, func(s *settings.Settings) { s.Parallel = c.parallel })
		if got := strings.Join(facts.Warnings, ""); !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%+v: %q", c, got)
		}
	}
}

// thinker thinks for `thought` tokens, which count against num_predict, as they do in Ollama.
func thinker(thought int, obeys bool) func(api.ChatRequest, func(api.ChatResponse) bool) {
	return func(req api.ChatRequest, send func(api.ChatResponse) bool) {
		most, written := int(req.Options["num_predict"].(float64)), 0
		for ; (req.Think.Bool() || !obeys) && written < thought; written++ {
			if written == most {
				send(done("length", 50, written))
				return
			}
			send(thinks(fmt.Sprint(written, " ")))
		}
		send(says("answer"))
		send(done("stop", 50, written+1))
	}
}

func TestThinkingHasItsOwnBudget(t *testing.T) {
	for _, c := range []struct {
		name         string
		level, least string
		thought      int
		obeys        bool
		sent, want   string // think, num_predict and temperature of each try; the reply
	}{
		{"within it", On, Off, 90, true, "true 120 0.6;", "answer stop 90 91 false"},
		{"past it", On, Off, 500, true, "true 120 0.6;false 20 0.2;", "answer stop 101 102 true"},
		{"off", Off, Off, 90, true, "false 20 0.2;", "answer stop 0 1 false"},
		{"a model that cannot stop", "medium", "low", 500, true, "medium 120 0.6;low 120 0.2;", " length 202 202 true"},
		{"a model that thinks when told not to", Off, Off, 90, false, "false 20 0.2;false 120 0.2;", "answer stop 110 111 true"},
	} {
		servers, requests := chatting(t, thinker(c.thought, c.obeys))
		req := Request{Model: "m", MaxTokens: 20, Temperature: 0.2, Think: Think{Level: c.level, Least: c.least, Tokens: 100, Temperature: 0.6}}
		reply, err := servers.Chat(t.Context(), req, ignore)
		sent := ""
		for _, r := range requests() {
			sent += fmt.Sprintf("%v %v %v;", r.Think.Value, r.Options["num_predict"], r.Options["temperature"])
		}
		if got := fmt.Sprint(reply.Text, " ", reply.Ending, " ", reply.Thought, reply.Written, reply.Overthought); err != nil || sent != c.sent || got != c.want {
			t.Errorf("%s: sent %s and got %s, %v", c.name, sent, got, err)
		}
	}
}

// Ollama's MLX runner never reads the stops.
func TestAStopEndsTheCallAndItsTokensAreCounted(t *testing.T) {
	servers, _ := chatting(t, func(_ api.ChatRequest, send func(api.ChatResponse) bool) {
		for going := send(says("x = 1\n`")); going; {
			going = send(says("``\nchatter"))
		}
	})
	req := Request{Model: "m", User: "Write x.", MaxTokens: 1000, Stop: []string{"\n```\n"}}
	if reply, err := servers.Chat(t.Context(), req, ignore); err != nil || reply.Text != "x = 1" || reply.Ending != Complete ||
		reply.Read != req.Estimate() || reply.Written != 2 || !reply.Estimated {
		t.Errorf("%+v, %v", reply, err)
	}
}

func TestAHugeReplyIsRefusedAtOnce(t *testing.T) {
	servers, requests := chatting(t, func(_ api.ChatRequest, send func(api.ChatResponse) bool) {
		send(says(strings.Repeat("x", maxLineBytes)))
	})
	if _, err := servers.Chat(t.Context(), Request{Model: "m"}, ignore); !strings.Contains(fmt.Sprint(err), "over 8 MB") || len(requests()) != 1 {
		t.Error(err)
	}
}

func TestSpeedIsKeptForTheNextRun(t *testing.T) {
	servers, _ := chatting(t, func(_ api.ChatRequest, send func(api.ChatResponse) bool) {
		last := done("stop", 900, 1)
		last.PromptEvalCachedCount, last.PromptEvalDuration = new(600), 10*time.Second
		send(last)
	})
	servers.SpeedDir = t.TempDir()
	if _, err := servers.Chat(t.Context(), Request{Model: "m"}, ignore); err != nil {
		t.Fatal(err)
	}
	next := connect(t, servers.Ollama.settings)
	next.SpeedDir = servers.SpeedDir
	for name, want := range map[string]float64{"m": 30, "other": 0} {
		if loaded, err := next.Load(t.Context(), name, 4096, true); err != nil || loaded.ReadRate != want {
			t.Errorf("%s: %+v, %v", name, loaded, err)
		}
	}
}
