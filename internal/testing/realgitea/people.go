package realgitea

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
)

// Options describes a repository. Its default branch is main.
type Options struct {
	Public bool
	Org    string            // an organisation of Maintainer's, on whose repository nobody else has a right yet
	Files  map[string]string // beside a README.md
}

// Repo is a repository on the server. Its methods end the test if they fail.
type Repo struct {
	Name   string // OWNER/REPO
	Server *Server
	t      *testing.T
}

// NewRepo makes a repository with a name of its own.
func (s *Server) NewRepo(t *testing.T, o Options) *Repo {
	name, route := fmt.Sprint("demo", s.repos.Add(1)), "POST /user/repos"
	if o.Org != "" {
		route = "POST /orgs/" + o.Org + "/repos"
	}
	s.API(t, Maintainer, route, Object{"name": name, "private": !o.Public, "auto_init": true, "default_branch": "main"}, nil)
	r := &Repo{Name: cmp.Or(o.Org, Maintainer) + "/" + name, Server: s, t: t}
	if o.Org == "" {
		r.Grant(Writer, "write")
		r.Grant(Bot, "write")
		r.Grant(Reader, "read")
	}
	if len(o.Files) > 0 {
		r.Push(Maintainer, "main", o.Files)
	}
	return r
}

// API is Server.API for a path under the repository's.
func (r *Repo) API(who, request string, body, result any) {
	r.t.Helper()
	r.Server.API(r.t, who, strings.Replace(request, " ", " /repos/"+r.Name, 1), body, result)
}

func (r *Repo) status(who, method, path string, body any) int {
	status, _ := r.Server.try(r.t, method+" /api/v1/repos/"+r.Name+path, body, r.sign(who))
	return status
}

func (r *Repo) sign(who string) func(*http.Request) {
	return func(req *http.Request) { req.Header.Set("Authorization", "token "+r.Server.Token(who)) }
}

// Grant makes a user a collaborator: read, write or admin.
func (r *Repo) Grant(login, level string) {
	r.API(Maintainer, "PUT /collaborators/"+login, Object{"permission": level}, nil)
}

// Hook sends every event to a URL.
func (r *Repo) Hook(to, secret string) {
	r.API(Maintainer, "POST /hooks", Object{
		"type": "gitea", "active": true, "events": []string{"issues", "pull_request", "workflow_run"},
		"config": Object{"url": to, "content_type": "json", "secret": secret},
	}, nil)
}

// OpenIssue returns the number.
func (r *Repo) OpenIssue(who, title, body string, labels ...string) int {
	var ids []int64
	for _, label := range labels {
		ids = append(ids, r.labelID(label))
	}
	var issue struct{ Number int }
	r.API(who, "POST /issues", Object{"title": title, "body": body, "labels": ids}, &issue)
	return issue.Number
}

// EditIssue changes the title and the body. A title of "" stays as it is.
func (r *Repo) EditIssue(who string, number int, title, body string) {
	r.API(who, fmt.Sprint("PATCH /issues/", number), Object{"title": title, "body": body}, nil)
}

type label struct {
	ID   int64
	Name string
}

func (r *Repo) labelID(name string) int64 {
	var labels []label
	r.API(Maintainer, "GET /labels", nil, &labels)
	if i := slices.IndexFunc(labels, func(l label) bool { return l.Name == name }); i >= 0 {
		return labels[i].ID
	}
	var made label
	r.API(Maintainer, "POST /labels", Object{"name": name, "color": "#00aabb"}, &made)
	return made.ID
}

// Label adds a label, in a second of its own. If it is there already, it is taken off first.
func (r *Repo) Label(who string, number int, name string) {
	id := r.labelID(name)
	var labels []label
	r.API(who, fmt.Sprintf("GET /issues/%d/labels", number), nil, &labels)
	if slices.Contains(labels, label{id, name}) {
		r.Unlabel(who, number, name)
	}
	Tick()
	r.API(who, fmt.Sprintf("POST /issues/%d/labels", number), Object{"labels": []int64{id}}, nil)
}

// Unlabel takes a label off.
func (r *Repo) Unlabel(who string, number int, name string) {
	r.API(who, fmt.Sprintf("DELETE /issues/%d/labels/%d", number, r.labelID(name)), nil, nil)
}

// Comment returns the id.
func (r *Repo) Comment(who string, number int, body string) int64 {
	var comment struct{ ID int64 }
	r.API(who, fmt.Sprintf("POST /issues/%d/comments", number), Object{"body": body}, &comment)
	return comment.ID
}

// EditComment changes a comment of a conversation.
func (r *Repo) EditComment(who string, id int64, body string) {
	r.API(who, fmt.Sprint("PATCH /issues/comments/", id), Object{"body": body}, nil)
}

// Inline is a review's comment on a line.
type Inline struct {
	Path string `json:"path"`
	Line int    `json:"new_position"`
	Body string `json:"body"`
}

// Review returns the id. The state is APPROVED, REQUEST_CHANGES, COMMENT or PENDING.
func (r *Repo) Review(who string, number int, state, body string, comments ...Inline) int64 {
	var review struct{ ID int64 }
	r.API(who, fmt.Sprintf("POST /pulls/%d/reviews", number), Object{"event": state, "body": body, "comments": comments}, &review)
	return review.ID
}

// Push commits files to a branch, and returns the commit. A new branch starts from main.
func (r *Repo) Push(who, branch string, files map[string]string) string {
	change, from := Object{"message": "By hand", "branch": branch}, branch
	if r.status(who, "GET", "/branches/"+branch, nil) == http.StatusNotFound {
		change["branch"], change["new_branch"], from = "main", branch, "main"
	}
	var changes []Object
	for path, content := range files {
		file := Object{"operation": "create", "path": path, "content": base64.StdEncoding.EncodeToString([]byte(content))}
		if contents := "/contents/" + path + "?ref=" + url.QueryEscape(from); r.status(who, "GET", contents, nil) == http.StatusOK {
			var old struct{ SHA string }
			r.API(who, "GET "+contents, nil, &old)
			file["operation"], file["sha"] = "update", old.SHA
		}
		changes = append(changes, file)
	}
	change["files"] = changes
	var result struct{ Commit struct{ SHA string } }
	r.API(who, "POST /contents", change, &result)
	return result.Commit.SHA
}

// File is a file's content on a branch.
func (r *Repo) File(branch, path string) string {
	var file struct{ Content []byte }
	r.API(Maintainer, "GET /contents/"+path+"?ref="+url.QueryEscape(branch), nil, &file)
	return string(file.Content)
}

// OpenForkPull opens a pull request from a new fork, and returns the number.
func (r *Repo) OpenForkPull(who, branch string, files map[string]string) int {
	var made struct {
		FullName string `json:"full_name"`
		Number   int
	}
	r.API(who, "POST /forks", Object{}, &made)
	(&Repo{made.FullName, r.Server, r.t}).Push(who, branch, files)
	r.API(who, "POST /pulls", Object{"head": who + ":" + branch, "base": "main", "title": "From a fork"}, &made)
	return made.Number
}

// Close closes an issue, or a pull request without merging it.
func (r *Repo) Close(who string, number int) {
	r.API(who, fmt.Sprint("PATCH /issues/", number), Object{"state": "closed"}, nil)
}

// Status is the state and the description of the latest status with a context on a branch's tip, or "".
func (r *Repo) Status(branch, context string) string {
	var combined struct {
		Statuses []struct{ Context, Status, Description string }
	}
	r.API(Maintainer, "GET /commits/"+r.Tip(branch)+"/status", nil, &combined)
	for _, s := range combined.Statuses {
		if s.Context == context {
			return s.Status + ": " + s.Description
		}
	}
	return ""
}

// Tip is a branch's commit.
func (r *Repo) Tip(branch string) string {
	var found struct{ Commit struct{ ID string } }
	r.API(Maintainer, "GET /branches/"+branch, nil, &found)
	return found.Commit.ID
}

// Block marks an issue as blocked by another.
func (r *Repo) Block(who string, number, by int) {
	owner, name, _ := strings.Cut(r.Name, "/")
	r.API(who, fmt.Sprintf("POST /issues/%d/dependencies", number), Object{"owner": owner, "repo": name, "index": by}, nil)
}

// Merge merges a pull request, once the server has found that it can, and deletes its branch.
func (r *Repo) Merge(who string, number int) { r.merge(who, number, "merge") }

// Squash is Merge as one commit.
func (r *Repo) Squash(who string, number int) { r.merge(who, number, "squash") }

func (r *Repo) merge(who string, number int, style string) {
	Await(r.t, Patience, "the merge", func() bool {
		status, reply := r.Server.try(r.t, fmt.Sprintf("POST /api/v1/repos/%s/pulls/%d/merge", r.Name, number), Object{"Do": style, "delete_branch_after_merge": true}, r.sign(who))
		if status != http.StatusOK && !strings.Contains(string(reply), "try again later") {
			r.t.Fatalf("cannot merge #%d: %d %s", number, status, reply)
		}
		return status == http.StatusOK
	})
}
