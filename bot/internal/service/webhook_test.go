package service

import (
	"bufio"
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/pullwright/pullwright/bot/internal/forge"
	"github.com/pullwright/pullwright/bot/internal/forge/github"
)

const secret = "hush"

// idle is a service that stores events and does none.
func idle(t *testing.T, readTimeout time.Duration) (*service, *http.Server) {
	s, err := open(t.Context(), Options{
		Repos: map[string]Repo{"octo/demo": {}}, Data: t.TempDir(), Secret: secret, Label: "pullwright", Workers: 1, Log: slog.New(slog.DiscardHandler),
		ReadEvent: func(h http.Header, payload []byte) (forge.Event, error) {
			return github.ReadEvent(h.Get("X-GitHub-Event"), payload)
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.queue.Close() })
	server, err := s.server(readTimeout)
	if err != nil {
		t.Fatal(err)
	}
	return s, server
}

func sign(key, body string) string {
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte(body))
	return fmt.Sprintf("sha256=%x", mac.Sum(nil))
}

func labelling(repo, label string, number int) string {
	return fmt.Sprintf(`{"action":"labeled","repository":{"full_name":%q},"label":{"name":%q},"issue":{"number":%d,"body":"a\u0000b"}}`, repo, label, number)
}

func send(server *http.Server, name, body, signature string, length int) *httptest.ResponseRecorder {
	r := httptest.NewRequest("POST", "/webhook", strings.NewReader(body))
	r.Header.Set("X-GitHub-Event", name)
	r.Header.Set("X-Hub-Signature-256", signature)
	r.ContentLength = int64(length)
	answer := httptest.NewRecorder()
	server.Handler.ServeHTTP(answer, r)
	return answer
}

func TestDeliveries(t *testing.T) {
	s, server := idle(t, time.Minute)
	good, inForm := labelling("octo/demo", "pullwright", 1), labelling("octo/demo", "pullwright", 3)
	padded := func(size int) string {
		body := labelling("octo/demo", "pullwright", 4)
		return body + strings.Repeat(" ", size-len(body))
	}
	queued := 0
	for _, c := range []struct {
		why, name, body, signature string
		chunked                    bool
		status                     int
	}{
		{why: "no signature", body: good, signature: " ", status: 401},
		{why: "another secret", body: good, signature: sign("other", good), status: 401},
		{why: "an empty secret", body: good, signature: sign("", good), status: 401},
		{why: "half a signature", body: good, signature: sign(secret, good)[:39], status: 401},
		{why: "a changed body", body: good + " ", signature: sign(secret, good), status: 401},
		{why: "a label", body: good, status: 202},
		{why: "the same again", body: good, status: 200},
		{why: "other letter case", body: labelling("Octo/Demo", "PullWright", 2), status: 202},
		{why: "a form", body: "payload=" + url.QueryEscape(inForm), status: 202},
		{why: "a form whose content is signed", body: "payload=" + url.QueryEscape(inForm), signature: sign(secret, inForm), status: 200},
		{why: "another label", body: labelling("octo/demo", "bug", 1), status: 200},
		{why: "another repository", body: labelling("octo/other", "pullwright", 1), status: 200},
		{why: "a ping", name: "ping", body: `{"zen":"Hi"}`, status: 200},
		{why: "no JSON", body: "<html>", status: 400},
		{why: "no issue", body: `{"action":"labeled"}`, status: 400},
		{why: "the largest body", body: padded(maxBody), chunked: true, status: 202},
		{why: "a byte more", body: padded(maxBody + 1), signature: " ", status: 413},
		{why: "a byte more, unannounced", body: padded(maxBody + 1), signature: " ", chunked: true, status: 413},
	} {
		length := len(c.body)
		if c.chunked {
			length = -1
		}
		if c.signature == "" {
			c.signature = sign(secret, c.body)
		}
		answer := send(server, cmp.Or(c.name, "issues"), c.body, c.signature, length)
		if c.status == http.StatusAccepted {
			queued++
		}
		if counts, _ := s.queue.Count(t.Context()); answer.Code != c.status || counts["waiting"] != queued {
			t.Errorf("%s: %d %s with %d jobs, want %d with %d", c.why, answer.Code, answer.Body, counts["waiting"], c.status, queued)
		}
	}
}

func TestWhatIsNotStoredIsNotAcknowledged(t *testing.T) {
	s, server := idle(t, time.Minute)
	s.queue.Close()
	body, health := labelling("octo/demo", "pullwright", 1), httptest.NewRecorder()
	server.Handler.ServeHTTP(health, httptest.NewRequest("GET", "/healthz", nil))
	if answer := send(server, "issues", body, sign(secret, body), len(body)); answer.Code != 503 || health.Code != 503 {
		t.Errorf("the delivery got %d, and /healthz %d", answer.Code, health.Code)
	}
}

func TestWithoutASecretNoDeliveryIsTaken(t *testing.T) {
	s, server := idle(t, time.Minute)
	s.Secret = ""
	body := labelling("octo/demo", "pullwright", 1)
	if answer := send(server, "issues", body, sign("", body), len(body)); answer.Code != 404 {
		t.Errorf("got %d", answer.Code)
	}
}

func TestSlowClientsAreCutOff(t *testing.T) {
	_, server := idle(t, time.Second)
	site := httptest.NewUnstartedServer(nil)
	site.Config = server
	site.Start()
	defer site.Close()
	for sent, want := range map[string]string{
		"POST /webhook HTTP/1.1\r\nHost: x\r\n":                             "",
		"POST /webhook HTTP/1.1\r\nHost: x\r\nContent-Length: 100\r\n\r\n{": "HTTP/1.1 408 Request Timeout\r\n",
	} {
		conn, err := net.Dial("tcp", site.Listener.Addr().String())
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close()
		_ = conn.SetDeadline(time.Now().Add(time.Minute))
		fmt.Fprint(conn, sent)
		if got, err := bufio.NewReader(conn).ReadString('\n'); got != want || err != nil && !errors.Is(err, io.EOF) {
			t.Errorf("%q got %q, %v", sent, got, err)
		}
	}
}

// A queue outlasts an upgrade, so the fields that the handler reads keep their names.
func TestStoredEventsStayReadable(t *testing.T) {
	const stored = `{"Kind":"issue_labeled","Sender":{"Login":"ann","Bot":true},"Number":7,"Label":"pullwright",
		"Issue":{"Number":7,"Title":"T","Body":"B","IsPull":true,"Updated":"2026-01-02T03:04:05Z"},"Comment":{"ID":1},"Review":{"ID":2},
		"ReviewComment":{"ID":3},"Run":{"Workflow":4,"Commit":"c","Branch":"b","Fork":true}}`
	want := forge.Event{
		Kind: forge.IssueLabeled, Sender: forge.User{Login: "ann", Bot: true}, Number: 7, Label: "pullwright",
		Issue:   forge.Issue{Number: 7, Title: "T", Body: "B", IsPull: true, Updated: time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)},
		Comment: forge.Comment{ID: 1}, Review: forge.Review{ID: 2}, ReviewComment: forge.ReviewComment{Comment: forge.Comment{ID: 3}},
		Run: forge.CIRun{Workflow: 4, Commit: "c", Branch: "b", Fork: true},
	}
	var got forge.Event
	if err := json.Unmarshal([]byte(stored), &got); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestLargeDeliveriesTakeAFewTimesTheirSize(t *testing.T) {
	_, server := idle(t, time.Minute)
	const size = 4 << 20
	for field, want := range map[string]string{
		`"labels":[{}` + strings.Repeat(",{}", size/3) + "]": "limit of 50,000 values",
		`"body":"` + strings.Repeat("<", size) + `"`:         "limit of 2 MiB",
		`"unread":"` + strings.Repeat("x", size) + `"`:       "Queued",
	} {
		body := `{"action":"labeled","repository":{"full_name":"octo/demo"},"label":{"name":"pullwright"},"issue":{"number":1,` + field + "}}"
		signature := sign(secret, body)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		answer := send(server, "issues", body, signature, len(body)).Body.String()
		runtime.ReadMemStats(&after)
		times := float64(after.TotalAlloc-before.TotalAlloc) / size
		if t.Logf("%.8s: %.1f times its size", field, times); !strings.Contains(answer, want) || times > 8 {
			t.Errorf("%.8s: the answer is %q", field, answer)
		}
	}
}
