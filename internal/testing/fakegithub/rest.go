package fakegithub

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

// GitHub's limits. The error for a comment cites characters, though it counts bytes.
const (
	maxTitle        = 256
	maxBody         = 65536
	maxCommentBytes = 262144
	tooLong         = "Body is too long (maximum is 65536 characters)"
	noDrafts        = "Draft pull requests are not supported in this repository."
)

func (s *Server) getUser(c *call) answer {
	if c.login == Bot {
		return forbidden(c.login)
	}
	user := s.userJSON(c.login)
	nulls(user, "name company blog location email hireable bio")
	fill(user, 0, "public_repos public_gists followers following")
	fill(user, s.clock, "created_at updated_at")
	return answer{http.StatusOK, user}
}

func (s *Server) getRepo(*call) answer {
	repo := s.repoJSON(false)
	delete(repo, "has_downloads")
	fill(repo, 0, "network_count subscribers_count")
	return answer{http.StatusOK, repo}
}

func (s *Server) getPermission(c *call) answer {
	login := c.PathValue("username")
	if c.login != Bot && !s.allowed(c.login, "contents: write") {
		return refusal(http.StatusForbidden, "Must have push access to view collaborator permission.")
	}
	if login == Nobody {
		return refusal(http.StatusNotFound, login+" is not a user")
	}
	user := s.userJSON(login)
	user["role_name"] = cmp.Or(s.permissions[login], "read")
	return answer{http.StatusOK, object{"permission": s.permission(login), "role_name": user["role_name"], "user": user}}
}

func (s *Server) getIssue(c *call) answer { return answer{http.StatusOK, s.issueJSON(c.issue)} }

// listIssues has one order: the latest change first.
func (s *Server) listIssues(c *call) answer {
	query := c.URL.Query()
	since, _ := time.Parse(time.RFC3339, query.Get("since"))
	state := cmp.Or(query.Get("state"), "open")
	issues := slices.DeleteFunc(slices.Clone(s.issues), func(issue *Issue) bool {
		return issue.Updated.Before(since) || state != "all" && state != stateOf(issue)
	})
	slices.SortStableFunc(issues, func(a, b *Issue) int { return b.Updated.Compare(a.Updated) })
	return answer{http.StatusOK, page(s, c, issues, s.issueJSON)}
}

func (s *Server) listEvents(c *call) answer {
	// The description has no shape for "closed" on this route.
	history := slices.DeleteFunc(slices.Clone(c.issue.History), func(change Change) bool { return change.Event == "closed" })
	return answer{http.StatusOK, page(s, c, history, s.changeJSON)}
}

func (s *Server) listBlockers(c *call) answer {
	return answer{http.StatusOK, page(s, c, c.issue.BlockedBy, func(number int) object { return s.issueJSON(s.find(number)) })}
}

func (s *Server) postStatus(c *call) answer {
	status := Status{Commit: c.PathValue("sha")}
	c.decode(&status)
	s.statuses = append(s.statuses, status)
	id, now := s.nextID(), s.now()
	o := object{
		"id": id, "node_id": nodeID("S", id), "url": s.api("/statuses/%s", status.Commit), "creator": s.userJSON(c.login),
		"state": status.State, "context": status.Context, "description": status.Description, "created_at": now, "updated_at": now,
	}
	nulls(o, "avatar_url target_url")
	return answer{http.StatusCreated, o}
}

func (s *Server) listComments(c *call) answer {
	return answer{http.StatusOK, page(s, c, c.issue.Comments, func(comment *Comment) object { return s.commentJSON(c.issue, comment) })}
}

// withComment passes on the body of a comment, if GitHub would take it.
func withComment(c *call, then func(body string) answer) answer {
	var in struct{ Body string }
	switch c.decode(&in); {
	case strings.TrimSpace(in.Body) == "":
		return invalid("IssueComment", "data", "unprocessable", "Body cannot be blank")
	case len(in.Body) > maxCommentBytes:
		return invalid("IssueComment", "data", "unprocessable", tooLong)
	}
	return then(in.Body)
}

func (s *Server) postComment(c *call) answer {
	if c.login == Bot && c.issue.Pull != nil && !s.allowed(Bot, "pull-requests: write") {
		return forbidden(Bot)
	}
	return withComment(c, func(body string) answer {
		return answer{http.StatusCreated, s.commentJSON(c.issue, s.addComment(c.issue, c.login, body))}
	})
}

func (s *Server) patchComment(c *call) answer {
	issue, comment := s.findComment(c.id("comment_id"))
	if comment == nil {
		return notFound
	}
	return withComment(c, func(body string) answer {
		s.editComment(comment, body)
		return answer{http.StatusOK, s.commentJSON(issue, comment)}
	})
}

func (s *Server) listPulls(c *call) answer {
	s.sync()
	query := c.URL.Query()
	state, head := cmp.Or(query.Get("state"), "open"), query.Get("head")
	var pulls []*Issue
	for _, issue := range slices.Backward(s.issues) {
		// GitHub ignores a head that names no owner.
		if issue.Pull != nil && (state == "all" || state == stateOf(issue)) && (!strings.Contains(head, ":") || strings.EqualFold(head, s.headLabel(issue))) {
			pulls = append(pulls, issue)
		}
	}
	return answer{http.StatusOK, page(s, c, pulls, s.pullJSON)}
}

func checkText(title, body string) (answer, bool) {
	switch {
	case strings.TrimSpace(title) == "":
		return invalid("Issue", "title", "missing_field", ""), false
	case utf8.RuneCountInString(title) > maxTitle:
		return invalid("Issue", "title", "custom", "title is too long (maximum is 256 characters)"), false
	case utf8.RuneCountInString(body) > maxBody:
		return invalid("Issue", "body", "custom", tooLong), false
	}
	return answer{}, true
}

func (s *Server) postPull(c *call) answer {
	var in struct {
		Title, Body, Head, Base string
		Draft                   bool
	}
	c.decode(&in)
	head, refs := strings.TrimPrefix(in.Head, s.owner()+":"), s.sync()
	exists := slices.ContainsFunc(s.issues, func(i *Issue) bool {
		return i.Pull != nil && i.Open && !i.Fork && i.Head == head && i.Base == in.Base
	})
	switch refused, ok := checkText(in.Title, in.Body); {
	case c.login == Bot && s.settings.NoActionsPulls:
		return refusal(http.StatusForbidden, "GitHub Actions is not permitted to create or approve pull requests.")
	case refs[heads+head] == "":
		return invalid("PullRequest", "head", "invalid", "")
	case refs[heads+in.Base] == "":
		return invalid("PullRequest", "base", "invalid", "")
	case exists:
		return invalid("PullRequest", "", "custom", fmt.Sprintf("A pull request already exists for %s:%s.", s.owner(), head))
	case s.git("", "rev-list", "--count", heads+in.Base+".."+heads+head) == "0":
		return invalid("PullRequest", "", "custom", fmt.Sprintf("No commits between %s and %s", in.Base, head))
	case in.Draft && s.settings.NoDrafts:
		return invalid("PullRequest", "", "custom", noDrafts)
	case !ok:
		return refused
	}
	issue := s.addIssue(c.login, in.Title, in.Body, &Pull{Head: head, Base: in.Base, Draft: in.Draft})
	s.sync()
	return answer{http.StatusCreated, s.fullPullJSON(issue)}
}

func (s *Server) getPull(c *call) answer {
	s.sync()
	return answer{http.StatusOK, s.fullPullJSON(c.issue)}
}

func (s *Server) patchPull(c *call) answer {
	in := struct{ Title, Body, Base string }{c.issue.Title, c.issue.Body, c.issue.Base}
	c.decode(&in)
	if refused, ok := checkText(in.Title, in.Body); !ok {
		return refused
	}
	if in.Base != c.issue.Base && s.sync()[heads+in.Base] == "" {
		return invalid("PullRequest", "base", "invalid", "")
	}
	c.issue.Base = in.Base
	s.edit(c.issue, c.login, in.Title, in.Body)
	return s.getPull(c)
}

func (s *Server) postLabels(c *call) answer {
	var in struct{ Labels []string }
	c.decode(&in)
	for _, label := range in.Labels {
		if !slices.Contains(c.issue.Labels, label) {
			c.issue.Labels = append(c.issue.Labels, label)
			s.record(c.issue, c.login, "labeled", "", label)
		}
	}
	return answer{http.StatusOK, s.pullJSON(c.issue)["labels"]}
}

// postReviewers asks all of them or none.
func (s *Server) postReviewers(c *call) answer {
	var in struct {
		Reviewers []string
		Teams     []string `json:"team_reviewers"`
	}
	c.decode(&in)
	for _, login := range in.Reviewers {
		if login == c.issue.Author || s.association(login) == "NONE" {
			return answer{status: http.StatusUnprocessableEntity} // the description gives it no body
		}
	}
	for _, team := range in.Teams {
		in.Reviewers = append(in.Reviewers, s.owner()+"/"+team)
	}
	c.issue.Reviewers = slices.Compact(slices.Sorted(slices.Values(append(in.Reviewers, c.issue.Reviewers...))))
	return answer{http.StatusCreated, s.pullJSON(c.issue)}
}

func (s *Server) listReviews(c *call) answer {
	return answer{http.StatusOK, page(s, c, c.issue.Reviews, func(review *Review) object { return s.reviewJSON(c.issue, review) })}
}

func (s *Server) listInline(c *call) answer {
	s.sync()
	return answer{http.StatusOK, page(s, c, c.issue.Inline, func(comment *InlineComment) object { return s.inlineJSON(c.issue, comment) })}
}

func (s *Server) postReply(c *call) answer {
	issue, root := s.findInline(c.id("comment_id"))
	if issue != c.issue || root.ReplyTo != 0 {
		return refusal(http.StatusNotFound, "Parent comment not found")
	}
	return withComment(c, func(body string) answer {
		return answer{http.StatusCreated, s.inlineJSON(issue, s.addReply(issue, root, c.login, body))}
	})
}
