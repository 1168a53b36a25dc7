package eval

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ollama/ollama/api"

	"github.com/pullwright/pullwright/internal/model"
	"github.com/pullwright/pullwright/internal/proc"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/check"
)

// aiderScript turns aider's test loop on, and all that would wait for a person or look outside off.
// Its arguments are the folder with the attempt's files, and the address of the model.
const aiderScript = `export HOME="$1" OLLAMA_API_BASE="$2" LITELLM_LOCAL_MODEL_COST_MAP=True
tr '\n' '\0' <"$HOME/files" | xargs -0 aider --model "ollama_chat/$(cat "$HOME/model")" --message-file "$HOME/request" \
  --test-cmd 'sh "$HOME/limited"' --auto-test --no-auto-commits --yes-always --timeout 7200 --chat-history-file "$HOME/chat.md" \
  --no-check-update --no-analytics --no-show-model-warnings --no-show-release-notes --no-detect-urls \
  --no-suggest-shell-commands --no-gitignore --no-pretty --no-fancy-input
`

// limitedTests runs aider's tests within the time limit, which aider lacks, and notes how they last ended.
const limitedTests = `sh "$HOME/tests" &
tests=$!
(sleep %.0f; kill -9 $tests) >/dev/null 2>&1 &
timer=$!
wait $tests 2>/dev/null
status=$?
kill $timer 2>/dev/null
echo $status >"$HOME/status"
exit $status
`

// aider runs the whole of aider in the sandbox: with --yes-always it writes to any path that the model names.
func (w work) aider(ctx context.Context, confirm func(string) bool) (answer, error) {
	profile, err := w.profile(ctx)
	if err != nil {
		return answer{}, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return answer{}, err
	}
	server := &http.Server{Handler: w.asOllama(profile), ReadHeaderTimeout: time.Minute}
	go func() { _ = server.Serve(listener) }() // it ends with Close
	defer server.Close()

	s := w.Settings
	s.Sandbox.Services, s.Timeouts.Check = append(slices.Clone(s.Sandbox.Services), listener.Addr().String()), s.Budget.Time
	s.Sandbox.Read = append(slices.Clone(s.Sandbox.Read), aiderHome())
	checker, err := openChecker(w.Repo, w.base, s, confirm)
	if err != nil {
		return answer{}, err
	}
	defer checker.Close()
	home := filepath.Join(checker.Shared(), "aider")
	if err := w.writeAiderFiles(home); err != nil {
		return answer{}, err
	}
	own := func(file string) bool {
		return !strings.HasPrefix(path.Base(file), ".aider") && !strings.HasPrefix(file, ".aider")
	}
	tree, output, err := checker.RunScript(ctx, []string{filepath.Join(home, "run"), home, "http://" + listener.Addr().String()}, own)
	if err := cmp.Or(err, os.WriteFile(filepath.Join(w.dir, reportFile), []byte(text.Fence("", output)+"\n"), 0o644)); err != nil {
		return answer{}, err
	}
	if w.Server.(*meter).total().Calls == 0 {
		return answer{}, errors.New("aider never asked the model: " + text.Shorten(output, 600))
	}
	// A last test run that passed is aider's word that it is done.
	if status, _ := checker.ReadShared("aider/status"); strings.TrimSpace(status) == "0" {
		return answer{tree, string(record.VerdictPassed)}, nil
	}
	return answer{tree, string(record.VerdictFailed)}, nil
}

// aiderHome is the Python environment that aider is installed in.
func aiderHome() string {
	program, _ := proc.Find(Aider) // the command has looked for it
	program, _ = filepath.EvalSymlinks(program)
	return filepath.Dir(filepath.Dir(program))
}

// writeAiderFiles hands everything over as files, so that no text becomes part of a command.
func (w work) writeAiderFiles(home string) error {
	files, err := w.judge.codeFiles()
	if err != nil {
		return err
	}
	var given, tests strings.Builder
	for _, file := range files {
		if _, exists := w.base.Stat(file); exists {
			given.WriteString("./" + file + "\n")
		}
	}
	for _, command := range check.Commands(w.base, w.Settings) {
		tests.WriteString("(" + command + ") || exit 1\n")
	}
	for name, content := range map[string]string{
		"run": aiderScript, "request": w.Request, "model": w.Settings.Model, "files": given.String(),
		"tests": tests.String(), "limited": fmt.Sprintf(limitedTests, w.Settings.Timeouts.Check.Seconds()),
		".aider/caches/model_prices_and_context_window.json": `{"none": {}}`, // or aider would try to download one
	} {
		file := filepath.Join(home, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, []byte(content), 0o644)); err != nil {
			return err
		}
	}
	return nil
}

// asOllama answers aider's calls through the meter, with the limits that every agent has.
func (w work) asOllama(profile model.Profile) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /api/show", func(out http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(out).Encode(api.ShowResponse{ModelInfo: map[string]any{"model.context_length": profile.Window}}) // aider may have left
	})
	mux.HandleFunc("POST /api/chat", func(out http.ResponseWriter, in *http.Request) {
		var asked api.ChatRequest
		if err := json.NewDecoder(in.Body).Decode(&asked); err != nil {
			http.Error(out, err.Error(), http.StatusBadRequest)
			return
		}
		req := withMessages(w.request(profile), asked.Messages)
		req.Temperature, _ = asked.Options["temperature"].(float64)
		if req.Estimate() >= req.Window {
			http.Error(out, `{"error": "the prompt exceeds the context length"}`, http.StatusBadRequest)
			return
		}
		reply, err := w.chat(in.Context(), req)
		if err != nil {
			http.Error(out, `{"error": "the model server failed"}`, http.StatusBadRequest)
			return
		}
		_ = json.NewEncoder(out).Encode(api.ChatResponse{ // aider may have left
			Model: asked.Model, Message: api.Message{Role: "assistant", Content: reply.Text}, Done: true, DoneReason: model.Complete,
			Metrics: api.Metrics{PromptEvalCount: reply.Read, EvalCount: reply.Written},
		})
	})
	return mux
}

// withMessages gives a request a chat's messages. Neighbours that are not the model's become one.
func withMessages(req model.Request, messages []api.Message) model.Request {
	said := &req.User
	for i, message := range messages {
		switch {
		case i == 0 && message.Role == "system":
			req.System = message.Content
		case message.Role == "assistant":
			req.Turns = append(req.Turns, model.Turn{Reply: message.Content})
			said = &req.Turns[len(req.Turns)-1].Answer
		default:
			*said = strings.TrimPrefix(*said+"\n\n"+message.Content, "\n\n")
		}
	}
	return req
}
