package search

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/pullwright/pullwright/internal/settings"
	_ "github.com/pullwright/pullwright/internal/testing/seeded"
)

func TestQueries(t *testing.T) {
	for _, c := range []struct{ language, failure, public, want string }{
		{"python", "  File \"pay.py\", line 2, in charge\n    json.parse(card)\nAttributeError: module 'json' has no attribute 'parse'", "json", "python json AttributeError module has no attribute"},
		{"python", "E   billing.CardError: can't decode token sk-live-123 for Acme", "", "python can't decode token for"},
		{"python", "ValueError: invalid literal for int() with base 10: 'the key is private'", "", "python ValueError invalid literal for int with base"},
		{"go", "pay/card.go:9: cannot use fee (variable of type acme.Cents) as int value in return statement", "", "go cannot use variable of type as int value in return statement"},
		{"rust", "src/lib.rs:3: error[E0382]: use of moved value: `ledger`", "", "rust E0382 error use of moved value"},
		{"javascript", "  TypeError: cart.total is not a function", "", "javascript TypeError is not a function"},
		{"python", "AssertionError: the value is not in the list", "", ""},
		{"go", "card_test.go:9: got a value that is not valid", "", ""},
		{"python", "KeyError: 'API_TOKEN'", "", ""},
		{"python", "check.sh failed.", "", ""},
	} {
		if got := Query(c.language, c.failure, strings.Fields(c.public)); got != c.want {
			t.Errorf("%q: got %q, want %q", c.failure, got, c.want)
		}
	}
}

func TestAQueryHoldsOnlyTheVocabulary(t *testing.T) {
	secret := rapid.StringMatching(`[a-zA-Z0-9_/=+.'"!:-]{0,6}zq[a-zA-Z0-9_/=+.'"!:-]{0,6}`)
	part := rapid.OneOf(secret, rapid.SampledFrom([]string{"TypeError:", "panic:", "a.go:1:", "error[E0308]:", "is", "not", "value", "'", "\n"}))
	rapid.Check(t, func(t *rapid.T) {
		failure := "TypeError: value is not " + strings.Join(rapid.SliceOfN(part, 1, 12).Draw(t, "parts"), " ")
		if query := Query("python", failure, nil); strings.Contains(query, "zq") || !strings.HasPrefix(query, "python TypeError value is not") {
			t.Fatalf("the query is %q", query)
		}
	})
}

func serve(t *testing.T, path string, timeout time.Duration, handler http.HandlerFunc) *Client {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	client, err := New(settings.Search{URL: strings.Replace(server.URL, "//", "//ada:hunter2@", 1) + path, Timeout: timeout})
	if err != nil {
		t.Fatal(err)
	}
	return client
}

func TestResults(t *testing.T) {
	for path, want := range map[string]string{"": "/search", "/": "/search", "/search": "/search", "/research/": "/research/search"} {
		client := serve(t, path, time.Minute, func(w http.ResponseWriter, r *http.Request) {
			if _, password, _ := r.BasicAuth(); r.URL.Path != want || r.FormValue("q") != "a & b" || r.FormValue("format") != "json" || password != "hunter2" {
				t.Errorf("%q: asked %s", path, r.URL)
			}
			fmt.Fprint(w, `{"results": [{"url": "javascript:x", "content": "no"}, {"url": "https://a.example/empty"},
				{"url": "https://u:p@a.example/1", "title": "One\u001b[31m", "content": "first\nline"}, {"url": "https://a.example/1", "content": "again"},
				{"url": "https://a.example/2", "content": "2"}, {"url": "https://a.example/3", "content": "3"}, {"url": "https://a.example/4", "content": "4"}]}`)
		})
		excerpts, sources, err := client.Find(t.Context(), "a & b")
		if err != nil || excerpts != "One\nfirst line\n\n\n2\n\n\n3" || !slices.Equal(sources, []string{"https://a.example/1", "https://a.example/2", "https://a.example/3"}) {
			t.Errorf("%q, %q, %v", excerpts, sources, err)
		}
	}
}

func TestFailuresNameTheFixAndNoAddress(t *testing.T) {
	status := func(code int) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/elsewhere", code) }
	}
	for want, client := range map[string]*Client{
		"add json to search.formats": serve(t, "", time.Minute, status(403)),
		"past its limiter":           serve(t, "", time.Minute, status(429)),
		"redirects (302)":            serve(t, "", time.Minute, status(302)),
		"answered 500":               serve(t, "", time.Minute, status(500)),
		"not SearXNG's JSON":         serve(t, "", time.Minute, status(200)),
		"cannot be reached":          serve(t, "", time.Minute, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }),
		"raise search.timeout":       serve(t, "", 50*time.Millisecond, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }),
	} {
		_, _, err := client.Find(t.Context(), "a")
		if got := fmt.Sprint(err); !strings.Contains(got, want) || strings.Contains(got, "127.0.0.1") || strings.Contains(got, "hunter2") {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	for _, address := range []string{"127.0.0.1:8888", "ftp://127.0.0.1", "http://", "http://127.0.0.1/search?q=<query>", "http://a:hunter2@[::1"} {
		if _, err := New(settings.Search{URL: address}); err == nil || !strings.Contains(err.Error(), "write it as http://HOST:PORT") || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %v", address, err)
		}
	}
}
