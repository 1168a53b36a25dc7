package github

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	gh "github.com/google/go-github/v62/github"
)

// graphStatus is the status that REST would give for a type of GraphQL error.
var graphStatus = map[string]int{
	"":                    http.StatusInternalServerError, // "Something went wrong while executing your query"
	"FORBIDDEN":           http.StatusForbidden,
	"INSUFFICIENT_SCOPES": http.StatusForbidden,
	"NOT_FOUND":           http.StatusNotFound,
	"RATE_LIMIT":          http.StatusTooManyRequests,
	"RATE_LIMITED":        http.StatusTooManyRequests,
	"SERVICE_UNAVAILABLE": http.StatusServiceUnavailable,
}

// query is a GraphQL request whose errors, which come with status 200, look like those of REST.
func query[T any](ctx context.Context, c *Client, document string, variables map[string]any) request[T] {
	path := "graphql"
	if strings.HasSuffix(c.base.Path, "/api/v3/") {
		path = "../graphql"
	}
	return func() (T, *gh.Response, error) {
		var reply struct {
			Data   T
			Errors []struct{ Type, Message string }
		}
		api := c.api()
		req, err := api.NewRequest(http.MethodPost, path, map[string]any{"query": document, "variables": variables})
		if err != nil {
			return reply.Data, nil, err
		}
		response, err := api.Do(ctx, req, &reply)
		if err == nil && len(reply.Errors) > 0 {
			first := reply.Errors[0]
			response.StatusCode = cmp.Or(graphStatus[first.Type], http.StatusUnprocessableEntity)
			err = &gh.ErrorResponse{Response: response.Response, Message: first.Message}
		}
		return reply.Data, response, err
	}
}
