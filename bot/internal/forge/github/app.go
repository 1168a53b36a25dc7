package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"

	"github.com/bradleyfalzon/ghinstallation/v2"
	gh "github.com/google/go-github/v62/github"
	ghlatest "github.com/google/go-github/v88/github"

	"github.com/pullwright/pullwright/bot/internal/forge"
)

// App signs in to one repository as a GitHub App.
type App struct {
	client *Client // signs as the App itself
	signer *ghinstallation.AppsTransport

	mu           sync.Mutex
	installation *ghinstallation.Transport
}

// NewApp checks the key, which is in PEM form. It sends nothing. Of the options, the tokens are not used.
func NewApp(id int64, key []byte, o Options) (*App, error) {
	client, err := New(Options{Repo: o.Repo, APIURL: o.APIURL, ServerURL: o.ServerURL})
	if err != nil {
		return nil, err
	}
	signer, err := ghinstallation.NewAppsTransport(http.DefaultTransport, id, key)
	if err != nil {
		return nil, errors.New("the App's key is no RSA private key in PEM form: use the file that the App's settings page generates")
	}
	signer.BaseURL = strings.TrimSuffix(client.base.String(), "/")
	client.http = &http.Client{Transport: signer, Timeout: requestTimeout, CheckRedirect: func(req *http.Request, via []*http.Request) error {
		if req.URL.Host != via[0].URL.Host { // the signer signs for any host
			return errRedirect
		}
		return checkRedirect(req, via)
	}}
	return &App{client: client, signer: signer}, nil
}

// Token returns a token for this repository alone, and renews it a minute before it ends.
func (a *App) Token(ctx context.Context) (string, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	c := a.client
	if a.installation == nil {
		found, _, err := c.api().Apps.FindRepositoryInstallation(ctx, c.owner, c.name)
		if err != nil {
			return "", a.explain(err)
		}
		a.installation = ghinstallation.NewFromAppsTransport(a.signer, found.GetID())
		a.installation.InstallationTokenOptions = &ghlatest.InstallationTokenOptions{Repositories: []string{c.name}}
	}
	token, err := a.installation.Token(ctx)
	if err == nil {
		return token, nil
	}
	a.installation = nil // an App that is installed again has another
	if refusal, ok := errors.AsType[*ghinstallation.HTTPError](err); ok && refusal.Response != nil {
		defer refusal.Response.Body.Close()
		err = gh.CheckResponse(refusal.Response)
	}
	return "", a.explain(err)
}

func (a *App) explain(err error) error {
	failure, _ := a.client.explain(action{what: fmt.Sprint("sign in as App ", a.signer.AppID())}, err)
	switch {
	case errors.Is(failure, forge.ErrBadToken):
		failure.Fix = "check that the key is this App's, and this machine's clock"
	case errors.Is(failure, forge.ErrNotFound) || errors.Is(failure, forge.ErrPermission):
		failure.Kind, failure.Fix = forge.ErrBadToken, "install the App on "+a.client.owner+"/"+a.client.name
	}
	return failure
}
