package fakegithub

import (
	"net/http"
	"strconv"
	"strings"
)

// graphQL knows Pullwright's queries by their one telling field. It parses no GraphQL.
func (s *Server) graphQL(c *call) answer {
	var in struct {
		Query     string
		Variables struct {
			Owner, Name, ID string
			Number          int
			IDs             []string
		}
	}
	c.decode(&in)
	asks := func(field string) bool { return strings.Contains(in.Query, field) }
	switch v := in.Variables; {
	case asks("viewer"):
		return data(object{"viewer": object{"login": c.login}})
	case asks("issueOrPullRequest("):
		issue := s.find(v.Number)
		if issue == nil || !strings.EqualFold(v.Owner+"/"+v.Name, s.Repo) {
			return graphError("NOT_FOUND", "Could not resolve to an issue or pull request with the number of "+strconv.Itoa(v.Number)+".")
		}
		return data(object{"repository": object{"issueOrPullRequest": object{"lastEditedAt": orNull(issue.Edited)}}})
	case asks("nodes("):
		nodes := []object{}
		for _, id := range v.IDs {
			_, comment := s.findInline(numberOf(id, "PRRC"))
			if comment == nil {
				return noNode(id)
			}
			nodes = append(nodes, object{"id": id, "lastEditedAt": orNull(comment.Edited)})
		}
		return data(object{"nodes": nodes})
	case asks("markPullRequestReadyForReview("):
		return s.setDraft(c, v.ID, "markPullRequestReadyForReview", false)
	case asks("convertPullRequestToDraft("):
		return s.setDraft(c, v.ID, "convertPullRequestToDraft", true)
	}
	s.t.Errorf("fakegithub: unknown GraphQL query %s", in.Query)
	return graphError("UNPROCESSABLE", "The fake does not know this query.")
}

func (s *Server) setDraft(c *call, id, mutation string, draft bool) answer {
	switch issue := s.find(int(numberOf(id, "PR"))); {
	case issue == nil || issue.Pull == nil:
		return noNode(id)
	case !s.allowed(c.login, "pull-requests: write") || !s.allowed(c.login, "contents: write"):
		return graphError("FORBIDDEN", "Resource not accessible by integration")
	case draft && s.settings.NoDrafts:
		return graphError("UNPROCESSABLE", noDrafts)
	default:
		issue.Draft = draft
		return data(object{mutation: object{"clientMutationId": nil}})
	}
}

func nodeID(kind string, id int64) string { return kind + "_" + strconv.FormatInt(id, 10) }

func numberOf(node, kind string) int64 {
	id, _ := strconv.ParseInt(strings.TrimPrefix(node, kind+"_"), 10, 64)
	return id
}

func data(o object) answer { return answer{http.StatusOK, object{"data": o}} }

func noNode(id string) answer {
	return graphError("NOT_FOUND", "Could not resolve to a node with the global id of '"+id+"'")
}

func graphError(kind, message string) answer {
	return answer{http.StatusOK, object{"data": nil, "errors": []object{{"type": kind, "message": message}}}}
}
