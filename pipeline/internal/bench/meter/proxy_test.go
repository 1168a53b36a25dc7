package meter

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pullwright/pullwright/internal/fakeollama"
)

type rig struct {
	*Proxy
	t        *testing.T
	dir      string
	failures chan error
}

func start(t *testing.T, script string) rig {
	dir := t.TempDir()
	server := fakeollama.Start(script, dir)
	t.Cleanup(server.Stop)
	return inFrontOf(t, dir, server.URL)
}

func inFrontOf(t *testing.T, dir, server string) rig {
	r := rig{t: t, dir: dir, failures: make(chan error, 10)}
	address, err := url.Parse(server)
	if err == nil {
		r.Proxy, err = Start(address, Limits{Context: 2048, Reply: 100}, filepath.Join(r.dir, "transcript"), func(err error) { r.failures <- err })
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { r.Close() })
	return r
}

// post hands the reply to read, and then hangs up.
func (r rig) post(path, body string, read func(io.Reader)) (status int) {
	r.t.Helper()
	response, err := http.Post(r.URL+path, "application/json", strings.NewReader(body))
	if err != nil {
		r.t.Fatal(err)
	}
	defer response.Body.Close()
	read(response.Body)
	return response.StatusCode
}

func all(reply io.Reader) { _, _ = io.Copy(io.Discard, reply) }

func chat(messages ...Message) string {
	body, _ := json.Marshal(map[string]any{"messages": messages}) // only strings
	return string(body)
}

// question takes 1,000 bytes as a prompt, of which the first 500 do not depend on letter.
func question(letter string) Message {
	return Message{"user", strings.Repeat("x", 491) + strings.Repeat(letter, 478)}
}

func TestOnlyTheStartOfTheLastPromptIsCached(t *testing.T) {
	r := start(t, "=== coder always read=1000\n"+strings.Repeat("r", 200))
	for _, messages := range [][]Message{
		{question("a")},
		{question("a")},
		{question("b")},
		{question("a")},
		{question("a"), {"assistant", strings.Repeat("r", 200) + strings.Repeat("s", 800)}},
	} {
		r.post("/api/chat", chat(messages...), all)
	}
	calls := r.Close()
	for i, want := range []int{1000, 1, 500, 500, 400} {
		if calls[i].Uncached != want {
			t.Errorf("call %d: %d tokens outside the cache, want %d", i+1, calls[i].Uncached, want)
		}
	}
	if total := Total(calls); total.Calls != 5 || total.Read != 5000 || total.Written != 250 || total.Estimated != 0 || total.Spent() != 2651 {
		t.Errorf("total: %+v", total)
	}
}

func TestSeenCountsAsCached(t *testing.T) {
	r := start(t, "=== coder read=1000\nreply")
	r.Seen([]Message{question("a")})
	r.post("/api/chat", chat(question("a")), all)
	if total := Total(r.Close()); total.Read != 1000 || total.Uncached != 1 {
		t.Errorf("total: %+v", total)
	}
}

func TestHangingUpIsNotFree(t *testing.T) {
	r := start(t, "=== coder read=500\nwhole\n=== coder stall\npart")
	r.post("/api/chat", chat(question("a")), all)
	r.post("/api/chat", chat(question("b")), func(reply io.Reader) { bufio.NewScanner(reply).Scan() })
	got := r.Close()[1]
	if got.Seconds = 0; got.Usage != (Usage{Calls: 1, Read: 500, Uncached: 250, Written: 1, Estimated: 1}) || got.Reply != "part" || len(r.failures) > 0 {
		t.Errorf("call %+v, %d failures", got, len(r.failures))
	}
}

func TestEveryRequestIsHeldToTheLimits(t *testing.T) {
	r := start(t, "=== coder always\nreply")
	const schema = `"format":{"z":1,"a":2}`
	for i, c := range []struct {
		asked string
		reply int
	}{{"null", 100}, {"-1", 100}, {"101", 100}, {"30", 30}} {
		r.post("/api/chat", `{`+schema+`,"options":{"seed":7,"num_ctx":99999,"num_predict":`+c.asked+`}}`, all)
		sent, err := os.ReadFile(filepath.Join(r.dir, fmt.Sprintf("coder-%d.json", i+1)))
		want := fmt.Sprintf(`"options":{"num_ctx":2048,"num_predict":%d,"seed":7}`, c.reply)
		if err != nil || !strings.Contains(string(sent), want) || !strings.Contains(string(sent), schema) {
			t.Errorf("asked for %s: the server got %s, %v", c.asked, sent, err)
		}
	}
}

func TestWhoseFaultItIs(t *testing.T) {
	for _, c := range []struct {
		name, path, reply, body string
		status, failures        int
	}{
		{"prompt too long", "/api/chat", "status=400", chat(question("a")), 400, 0},
		{"server error", "/api/chat", "status=500", chat(question("a")), 500, 1},
		{"error in the reply", "/api/chat", "error", chat(question("a")), 200, 1},
		{"reply ends early", "/api/chat", "abort", chat(question("a")), 200, 1},
		{"only loads the model", "/api/chat", "", "{}", 200, 0},
		{"not JSON", "/api/chat", "", "{", 400, 0},
		{"unmetered route", "/v1/chat/completions", "", chat(question("a")), 404, 0},
	} {
		r := start(t, "=== coder "+c.reply+"\nreply")
		status := r.post(c.path, c.body, all)
		if calls := r.Close(); status != c.status || len(r.failures) != c.failures || len(calls) > 0 {
			t.Errorf("%s: status %d, %d failures, calls %v", c.name, status, len(r.failures), calls)
		}
	}
}
