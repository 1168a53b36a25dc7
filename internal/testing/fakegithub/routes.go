package fakegithub

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
)

type object = map[string]any

// call is a request to the API whose token was accepted.
type call struct {
	*http.Request
	login  string
	body   []byte
	header http.Header // of the answer
	issue  *Issue      // if the path names one
}

// answer is a status, and a body for JSON.
type answer struct {
	status int
	body   any
}

// route has the path of GitHub's OpenAPI description, and the permission that it needs.
type route struct {
	method, path, need string
	handle             func(*Server, *call) answer
}

const repoPath = "/repos/{owner}/{repo}"

var restRoutes = []route{
	{"GET", "/user", "", (*Server).getUser},
	{"GET", repoPath, "", (*Server).getRepo},
	{"GET", repoPath + "/collaborators/{username}/permission", "", (*Server).getPermission},
	{"GET", repoPath + "/issues", "issues: read", (*Server).listIssues},
	{"GET", repoPath + "/issues/{issue_number}", "issues: read", (*Server).getIssue},
	{"GET", repoPath + "/issues/{issue_number}/events", "issues: read", (*Server).listEvents},
	{"GET", repoPath + "/issues/{issue_number}/dependencies/blocked_by", "issues: read", (*Server).listBlockers},
	{"GET", repoPath + "/issues/{issue_number}/comments", "issues: read", (*Server).listComments},
	{"POST", repoPath + "/issues/{issue_number}/comments", "issues: write", (*Server).postComment},
	{"PATCH", repoPath + "/issues/comments/{comment_id}", "issues: write", (*Server).patchComment},
	{"POST", repoPath + "/issues/{issue_number}/labels", "pull-requests: write", (*Server).postLabels},
	{"POST", repoPath + "/pulls/{pull_number}/requested_reviewers", "pull-requests: write", (*Server).postReviewers},
	{"GET", repoPath + "/pulls", "pull-requests: read", (*Server).listPulls},
	{"POST", repoPath + "/pulls", "pull-requests: write", (*Server).postPull},
	{"GET", repoPath + "/pulls/{pull_number}", "pull-requests: read", (*Server).getPull},
	{"PATCH", repoPath + "/pulls/{pull_number}", "pull-requests: write", (*Server).patchPull},
	{"GET", repoPath + "/pulls/{pull_number}/reviews", "pull-requests: read", (*Server).listReviews},
	{"GET", repoPath + "/pulls/{pull_number}/comments", "pull-requests: read", (*Server).listInline},
	{"POST", repoPath + "/pulls/{pull_number}/comments/{comment_id}/replies", "pull-requests: write", (*Server).postReply},
	{"POST", repoPath + "/statuses/{sha}", "statuses: write", (*Server).postStatus},
	{"GET", repoPath + "/actions/runs", "actions: read", (*Server).listRuns},
	{"GET", repoPath + "/actions/runs/{run_id}/jobs", "actions: read", (*Server).listJobs},
	{"GET", repoPath + "/actions/jobs/{job_id}/logs", "actions: read", (*Server).getLog},
}

func (s *Server) newRoutes(prefix, graphQL string) *http.ServeMux {
	mux := http.NewServeMux()
	for _, rt := range restRoutes {
		mux.HandleFunc(rt.method+" "+prefix+rt.path, func(w http.ResponseWriter, r *http.Request) {
			c, status, reply := s.respond(w, r, rt)
			s.check(conforms(rt, r.URL.Query(), c.body, status, reply))
		})
	}
	mux.HandleFunc("GET "+prefix+repoPath+"/installation", s.asApp(s.getInstallation))
	mux.HandleFunc(fmt.Sprintf("POST %s/app/installations/%d/access_tokens", prefix, installationID), s.asApp(s.postAppToken))
	mux.HandleFunc("POST "+graphQL, func(w http.ResponseWriter, r *http.Request) {
		s.respond(w, r, route{handle: (*Server).graphQL})
	})
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		s.respond(w, r, route{handle: func(*Server, *call) answer { return notFound }})
	})
	return mux
}

func (s *Server) respond(w http.ResponseWriter, r *http.Request, rt route) (c *call, status int, reply []byte) {
	c = &call{Request: r, header: w.Header()}
	c.body, _ = io.ReadAll(r.Body) // it is in memory
	defer s.lock()()
	a := s.dispatch(c, rt)
	if a.body != nil {
		reply = s.encode(a.body)
		w.Header().Set("Content-Type", "application/json; charset=utf-8")
	}
	w.WriteHeader(a.status)
	_, _ = w.Write(reply)
	return c, a.status, reply
}

func (s *Server) dispatch(c *call, rt route) answer {
	credentials := strings.Fields(c.Header.Get("Authorization"))
	if len(credentials) > 0 {
		var valid bool
		if c.login, valid = s.account(credentials[len(credentials)-1]); !valid {
			return refusal(http.StatusUnauthorized, "Bad credentials")
		}
	} else if c.Method != http.MethodGet || rt.path == "/user" {
		return refusal(http.StatusUnauthorized, "Requires authentication")
	}
	hidden := !s.settings.Public && (c.login == "" || s.permission(c.login) == "none")
	if owner := c.PathValue("owner"); owner != "" && (hidden || !strings.EqualFold(owner+"/"+c.PathValue("repo"), s.Repo)) {
		return notFound
	}
	if !s.allowed(c.login, rt.need) {
		return forbidden(c.login)
	}
	if number := cmp.Or(c.PathValue("issue_number"), c.PathValue("pull_number")); number != "" {
		n, _ := strconv.Atoi(number)
		if c.issue = s.find(n); c.issue == nil || c.issue.Pull == nil && c.PathValue("pull_number") != "" {
			return notFound
		}
	}
	if len(c.body) > 0 && !json.Valid(c.body) {
		return refusal(http.StatusBadRequest, "Problems parsing JSON")
	}
	return rt.handle(s, c)
}

func (c *call) id(name string) int64 {
	id, _ := strconv.ParseInt(c.PathValue(name), 10, 64)
	return id
}

// decode leaves a field of the wrong type empty; the check against the description reports it.
func (c *call) decode(into any) { _ = json.Unmarshal(c.body, into) }

var notFound = refusal(http.StatusNotFound, "Not Found")

func refusal(status int, message string) answer {
	return answer{status, object{"message": message, "documentation_url": "https://docs.github.com/rest"}}
}

func forbidden(login string) answer {
	if login == Bot {
		return refusal(http.StatusForbidden, "Resource not accessible by integration")
	}
	return refusal(http.StatusForbidden, "Resource not accessible by personal access token")
}

// invalid is a 422. Without a message, the code alone says what is wrong with the field.
func invalid(resource, field, code, message string) answer {
	detail := object{"resource": resource, "code": code}
	if field != "" {
		detail["field"] = field
	}
	if message != "" {
		detail["message"] = message
	}
	a := refusal(http.StatusUnprocessableEntity, "Validation Failed")
	a.body.(object)["errors"] = []object{detail}
	return a
}

// page renders the items that the query asks for, and links to the next page.
func page[T any](s *Server, c *call, items []T, render func(T) object) []object {
	query := c.URL.Query()
	number, _ := strconv.Atoi(query.Get("page"))
	size, _ := strconv.Atoi(query.Get("per_page"))
	number, size = max(number, 1), min(cmp.Or(max(size, 0), 30), 100)
	if number*size < len(items) {
		query.Set("page", strconv.Itoa(number+1))
		c.header.Set("Link", fmt.Sprintf(`<%s%s?%s>; rel="next"`, s.URL, c.URL.Path, query.Encode()))
	}
	rendered := []object{}
	for _, item := range items[min((number-1)*size, len(items)):min(number*size, len(items))] {
		rendered = append(rendered, render(item))
	}
	return rendered
}
