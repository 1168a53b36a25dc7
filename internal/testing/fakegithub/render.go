package fakegithub

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"net/url"
	"strings"
)

// forkOwner owns the fork that pull requests and CI runs may come from.
const forkOwner = "forker"

func (s *Server) owner() string { return s.Repo[:strings.Index(s.Repo, "/")] }
func (s *Server) name() string  { return s.Repo[len(s.owner())+1:] }

func (s *Server) api(format string, args ...any) string {
	return s.APIURL + "/repos/" + s.Repo + fmt.Sprintf(format, args...)
}

func (s *Server) web(format string, args ...any) string {
	return s.URL + "/" + s.Repo + fmt.Sprintf(format, args...)
}

func idOf(name string) int64 { return int64(crc32.ChecksumIEEE([]byte(name))) }

func orNull[T comparable](value T) any {
	var zero T
	if value == zero {
		return nil
	}
	return value
}

// fill, nulls and links supply the fields that GitHub always sends and Pullwright never reads.
func fill(o object, value any, names string) {
	for name := range strings.FieldsSeq(names) {
		o[name] = value
	}
}

func nulls(o object, names string) { fill(o, nil, names) }

func links(o object, base, names string) {
	for name := range strings.FieldsSeq(names) {
		o[name+"_url"] = base + "/" + name
	}
}

func hrefs(base, names string) object {
	o := object{}
	fill(o, object{"href": base}, names)
	return o
}

func (s *Server) userJSON(login string) object {
	api := s.APIURL + "/users/" + url.PathEscape(login)
	o := object{
		"login": login, "id": idOf(login), "node_id": nodeID("U", idOf(login)), "type": "User", "site_admin": false,
		"gravatar_id": "", "url": api, "html_url": s.URL + "/" + url.PathEscape(login),
	}
	if strings.HasSuffix(login, "[bot]") {
		o["type"] = "Bot"
	}
	links(o, api, "avatar events followers following gists organizations received_events repos starred subscriptions")
	return o
}

func (s *Server) association(login string) string {
	if s.permissions[login] != "" && s.permissions[login] != "none" {
		return "COLLABORATOR"
	}
	return "NONE"
}

func (s *Server) minimalRepoJSON(fork bool) object {
	owner := s.owner()
	if fork {
		owner = forkOwner
	}
	full := owner + "/" + s.name()
	o := object{
		"id": idOf(full), "node_id": nodeID("R", idOf(full)), "name": s.name(), "full_name": full, "owner": s.userJSON(owner),
		"private": !s.settings.Public, "fork": fork, "description": nil, "url": s.APIURL + "/repos/" + full, "html_url": s.URL + "/" + full,
	}
	links(o, s.APIURL+"/repos/"+full, `archive assignees blobs branches collaborators comments commits compare contents contributors
		deployments downloads events forks git_commits git_refs git_tags hooks issue_comment issue_events issues keys labels languages
		merges milestones notifications pulls releases stargazers statuses subscribers subscription tags teams trees`)
	return o
}

func (s *Server) repoJSON(fork bool) object {
	o := s.minimalRepoJSON(fork)
	o["default_branch"], o["ssh_url"] = s.DefaultBranch, fmt.Sprintf("git@127.0.0.1:%s.git", o["full_name"])
	fill(o, fmt.Sprint(o["html_url"], ".git"), "clone_url git_url svn_url")
	fill(o, 0, "forks forks_count open_issues open_issues_count size stargazers_count watchers watchers_count")
	fill(o, false, "has_downloads has_projects has_wiki has_pages has_discussions archived disabled")
	fill(o, true, "has_issues")
	fill(o, "2025-01-01T00:00:00Z", "created_at updated_at pushed_at")
	nulls(o, "homepage language mirror_url license")
	return o
}

func (s *Server) labelJSON(name string) object {
	return object{
		"id": idOf(name), "node_id": nodeID("LA", idOf(name)), "url": s.api("/labels/%s", url.PathEscape(name)), "name": name,
		"color": "ededed", "default": false, "description": "",
	}
}

func stateOf(issue *Issue) string {
	if issue.Open {
		return "open"
	}
	return "closed"
}

func (s *Server) pageOf(issue *Issue) string {
	if issue.Pull != nil {
		return s.web("/pull/%d", issue.Number)
	}
	return s.web("/issues/%d", issue.Number)
}

// sharedJSON is what issues and pull requests have in common.
func (s *Server) sharedJSON(issue *Issue, kind, api string) object {
	labels := []object{}
	for _, name := range issue.Labels {
		label := s.labelJSON(name)
		if kind == "PR" {
			nulls(label, "archived_at archived_by")
		}
		labels = append(labels, label)
	}
	return object{
		"id": issue.Number, "node_id": nodeID(kind, int64(issue.Number)), "number": issue.Number, "url": api, "html_url": s.pageOf(issue),
		"title": issue.Title, "body": orNull(issue.Body), "user": s.userJSON(issue.Author), "author_association": s.association(issue.Author),
		"labels": labels, "state": stateOf(issue), "locked": false, "assignee": nil, "milestone": nil,
		"created_at": issue.Created, "updated_at": issue.Updated, "closed_at": orNull(issue.Closed),
	}
}

func (s *Server) issueJSON(issue *Issue) object {
	api := s.api("/issues/%d", issue.Number)
	o := s.sharedJSON(issue, "I", api)
	o["comments"], o["repository_url"] = len(issue.Comments), s.api("")
	links(o, api, "comments events labels")
	if issue.Pull != nil {
		pull := object{"url": s.api("/pulls/%d", issue.Number), "html_url": s.pageOf(issue)}
		links(pull, s.pageOf(issue), "diff patch")
		o["pull_request"] = pull
	}
	return o
}

func (s *Server) changeJSON(change Change) object {
	o := object{
		"id": change.ID, "node_id": nodeID("E", change.ID), "url": s.api("/issues/events/%d", change.ID),
		"event": change.Event, "actor": s.userJSON(change.Actor), "created_at": change.At,
	}
	nulls(o, "commit_id commit_url performed_via_github_app")
	if change.Event == "renamed" {
		o["rename"] = object{"from": change.From, "to": change.To}
	} else {
		o["label"] = object{"name": change.To, "color": "ededed"}
	}
	return o
}

func (s *Server) commentJSON(issue *Issue, c *Comment) object {
	return object{
		"id": c.ID, "node_id": nodeID("IC", c.ID), "url": s.api("/issues/comments/%d", c.ID), "issue_url": s.api("/issues/%d", issue.Number),
		"html_url": fmt.Sprintf("%s#issuecomment-%d", s.pageOf(issue), c.ID), "body": c.Body, "created_at": c.Created, "updated_at": c.Updated,
		"user": s.userJSON(c.Author), "author_association": s.association(c.Author),
	}
}

func (s *Server) headLabel(issue *Issue) string {
	if issue.Fork {
		return forkOwner + ":" + issue.Head
	}
	return s.owner() + ":" + issue.Head
}

// pullJSON is the short form, of lists and of the events of reviews.
func (s *Server) pullJSON(issue *Issue) object {
	api := s.api("/pulls/%d", issue.Number)
	end := func(label, ref, commit string, repo object) object {
		return object{"label": label, "ref": ref, "sha": commit, "repo": repo, "user": repo["owner"]}
	}
	o := s.sharedJSON(issue, "PR", api)
	o["head"] = end(s.headLabel(issue), issue.Head, issue.HeadCommit, s.repoJSON(issue.Fork))
	o["base"] = end(s.owner()+":"+issue.Base, issue.Base, issue.BaseCommit, s.repoJSON(false))
	o["draft"], o["_links"] = issue.Draft, hrefs(api, "self html issue comments commits statuses review_comment review_comments")
	links(o, api, "comments commits diff issue patch review_comment review_comments statuses")
	nulls(o, "merge_commit_sha merged_at auto_merge")
	if issue.Merged {
		o["merged_at"] = issue.Closed
	}
	return o
}

func (s *Server) fullPullJSON(issue *Issue) object {
	o := s.pullJSON(issue)
	o["merged"], o["mergeable_state"], o["maintainer_can_modify"] = issue.Merged, "unknown", false
	o["comments"], o["review_comments"] = len(issue.Comments), len(issue.Inline)
	fill(o, 0, "additions deletions changed_files commits")
	nulls(o, "mergeable merged_by")
	return o
}

func (s *Server) reviewJSON(issue *Issue, r *Review) object {
	api := s.api("/pulls/%d", issue.Number)
	return object{
		"id": r.ID, "node_id": nodeID("PRR", r.ID), "user": s.userJSON(r.Author), "author_association": s.association(r.Author),
		"body": r.Body, "state": r.State, "commit_id": r.Commit, "submitted_at": r.Submitted, "pull_request_url": api,
		"html_url": fmt.Sprintf("%s#pullrequestreview-%d", s.pageOf(issue), r.ID), "_links": hrefs(api, "html pull_request"),
	}
}

func (s *Server) inlineJSON(issue *Issue, c *InlineComment) object {
	api := s.api("/pulls/%d", issue.Number)
	o := object{
		"id": c.ID, "node_id": nodeID("PRRC", c.ID), "url": s.api("/pulls/comments/%d", c.ID), "pull_request_url": api,
		"html_url": fmt.Sprintf("%s#discussion_r%d", s.pageOf(issue), c.ID), "_links": hrefs(api, "self html pull_request"),
		"user": s.userJSON(c.Author), "author_association": s.association(c.Author), "body": c.Body, "created_at": c.Created, "updated_at": c.Updated,
		"pull_request_review_id": c.Review, "path": c.Path, "side": "RIGHT", "subject_type": "line", "diff_hunk": "",
		"commit_id": c.Commit, "original_commit_id": c.Commit, "original_line": max(c.Line, 1), "original_start_line": orNull(c.StartLine),
	}
	if c.ReplyTo != 0 {
		o["in_reply_to_id"] = c.ReplyTo
	}
	if !c.Outdated { // GitHub sends null for an outdated line, but its description allows only absence
		o["commit_id"], o["line"], o["start_line"] = issue.HeadCommit, max(c.Line, 1), orNull(c.StartLine)
	}
	if c.Line == 0 {
		o["subject_type"] = "file"
	} else {
		start := cmp.Or(c.StartLine, c.Line)
		o["diff_hunk"] = fmt.Sprintf("@@ -%d,0 +%d,%d @@\n+", start-1, start, c.Line-start+1) + strings.ReplaceAll(s.lines(c, c.Commit), "\n", "\n+")
	}
	return o
}
