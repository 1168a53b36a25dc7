package fakegithub

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
)

func needFixtures(t *testing.T) {
	if Fixture("") == "" {
		t.Skip("PULLWRIGHT_GITHUB_FIXTURES is not set; see .ci/github-fixtures")
	}
}

func TestMismatchesAreFound(t *testing.T) {
	needFixtures(t)
	s := New(t, Options{})
	s.Comment("ann", s.OpenIssue("ann", "Title", "").Number, "Hello")
	good := string(s.encode(s.commentJSON(s.issues[0], s.issues[0].Comments[0])))
	post, list := route{method: "POST", path: repoPath + "/issues/{issue_number}/comments"}, route{method: "GET", path: repoPath + "/pulls"}
	const request = `{"body":"x"}`
	for _, c := range []struct {
		route          route
		query, request string
		status         int
		reply, want    string
	}{
		{post, "", request, 201, good, ""},
		{list, "state=all&per_page=100", "", 200, "[]", ""},
		{post, "", `{}`, 201, good, "missing property 'body'"},
		{post, "", `{"body":1}`, 201, good, "want string"},
		{post, "", `{"body":"x","draft":true}`, 201, good, "'draft' not allowed"},
		{post, "", request, 200, good, "never answers 200"},
		{post, "", request, 201, strings.Replace(good, `"issue_url"`, `"issue"`, 1), "missing property 'issue_url'"},
		{post, "", request, 201, strings.Replace(good, `"login":"ann"`, `"login":null`, 1), "/user/login"},
		{post, "", request, 201, strings.Replace(good, `"created_at":"`, `"created_at":"on `, 1), "date-time"},
		{post, "", request, 422, `{"message":"No"}`, "documentation_url"},
		{list, "state=merged", "", 200, "[]", `parameter "state"`},
		{list, "per_page=all", "", 200, "[]", `parameter "per_page"`},
		{list, "branch=x", "", 200, "[]", `no parameter "branch"`},
		{list, "", request, 200, "[]", "must have no body"},
		{route{method: "PUT", path: repoPath + "/pulls"}, "", "", 200, "", "has no PUT"},
	} {
		query, _ := url.ParseQuery(c.query)
		err := conforms(c.route, query, []byte(c.request), c.status, []byte(c.reply))
		if (err == nil) != (c.want == "") || !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("got the error %v, want %q", err, c.want)
		}
	}
}

// complaints catches what would fail a test.
type complaints struct {
	*testing.T
	said chan string
}

func (c complaints) Errorf(format string, args ...any) { c.said <- fmt.Sprintf(format, args...) }

func get(t *testing.T, url, token string) int {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	if err != nil {
		t.Fatal(err)
	}
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	return response.StatusCode
}

func TestMismatchFailsTheTest(t *testing.T) {
	needFixtures(t)
	c := complaints{t, make(chan string, 10)}
	get(t, New(c, Options{}).APIURL+"/repos/octo/demo/pulls?state=merged", Token)
	if len(c.said) != 1 || !strings.Contains(<-c.said, "does not match GitHub's description") {
		t.Error("a wrong request did not fail the test")
	}
}

func TestTokensAreChecked(t *testing.T) {
	s := New(t, Options{})
	for _, c := range []struct {
		path, token string
		want        int
	}{
		{"/repos/octo/demo", Token, 200},
		{"/repos/octo/demo", "", 404},
		{"/repos/octo/demo", "wrong", 401},
		{"/repos/octo/other", Token, 404},
		{"/user", Token, 403},
		{"/user", TokenOf("ann"), 200},
		{"/octo/demo.git/info/refs?service=git-upload-pack", "", 401},
	} {
		if got := get(t, s.URL+c.path, c.token); got != c.want {
			t.Errorf("%s with the token %q: got %d, want %d", c.path, c.token, got, c.want)
		}
	}
}
