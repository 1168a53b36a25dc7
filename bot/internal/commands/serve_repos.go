package commands

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/pullwright/pullwright/bot/internal/forge"
	"github.com/pullwright/pullwright/bot/internal/forge/github"
	"github.com/pullwright/pullwright/bot/internal/issue"
	"github.com/pullwright/pullwright/bot/internal/service"
	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/event"
)

// signIn returns the way into one repository. It sends nothing.
type signIn func(name string) (forge.Forge, func(context.Context) (string, error), error)

func (s Service) repos(ctx context.Context, site site, opts Options) (map[string]service.Repo, error) {
	enter, err := s.signIn(ctx, site, opts)
	if err != nil {
		return nil, err
	}
	repos := map[string]service.Repo{}
	for i, name := range s.Allow {
		client, token, err := enter(name)
		if err != nil {
			return nil, err
		}
		if i == 0 { // all share the token. A forge that is down may come back, and a wrong token will not
			if _, err := signedIn(ctx, client); errors.Is(err, forge.ErrBadToken) {
				return nil, err
			}
		}
		repos[strings.ToLower(name)] = service.Repo{Forge: client, Handler: func(ctx context.Context, clone *gitops.Repo, emit func(event.Event)) (*issue.Handler, error) {
			opts := opts
			opts.Emit = emit
			return newHandler(ctx, clone, opts, connection{forge: client, token: token, unattended: true}, &localState{})
		}}
	}
	return repos, nil
}

func (s Service) signIn(ctx context.Context, site site, opts Options) (signIn, error) {
	if s.AppID == 0 {
		token, err := site.token(ctx)
		return func(name string) (forge.Forge, func(context.Context) (string, error), error) {
			client, err := site.client(name, token, opts)
			return client, fixedToken(token), err
		}, err
	}
	if site.gitea() {
		return nil, usageError{errors.New("only GitHub has Apps: leave out --app-id and --app-key, and set GITEA_TOKEN")}
	}
	key, err := os.ReadFile(s.AppKey)
	if err != nil {
		cause := errors.Unwrap(err) // without the path, which may be the key itself
		return nil, fmt.Errorf("cannot read the App's key (%w): give --app-key the path of its PEM file", cause)
	}
	return func(name string) (forge.Forge, func(context.Context) (string, error), error) {
		o := github.Options{Repo: name, Waiting: func(reason string, pause time.Duration) {
			s.Log.Warn("waiting for GitHub", "repo", name, "seconds", pause.Round(time.Second).Seconds(), "reason", reason)
		}}
		app, err := github.NewApp(s.AppID, key, o)
		if err != nil {
			return nil, nil, err
		}
		o.Renew = app.Token
		client, err := github.New(o)
		return client, app.Token, err
	}, nil
}
