package commands

import (
	"cmp"
	"context"
	"errors"
	"os"
	"time"

	"github.com/pullwright/pullwright/bot/internal/forge"
	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/event"
)

// forgePatience is how long a forge may take to say whose token it has.
const forgePatience = 10 * time.Second

func signedIn(ctx context.Context, client forge.Forge) (forge.User, error) {
	ctx, cancel := context.WithTimeout(ctx, forgePatience)
	defer cancel()
	return client.Self(ctx)
}

// forge tries the token, if the settings name a Gitea, or if there is a token and a repository on GitHub. repo may be nil.
func (d *doctor) forge(ctx context.Context, repo *gitops.Repo, opts Options) {
	s, err := chooseSite(opts)
	if err != nil {
		d.add("forge", "problem", "%v", err)
		return
	}
	name := ""
	if repo != nil {
		name, _ = s.remoteName(ctx, repo) // local runs need no remote
	}
	if !s.gitea() && cmp.Or(name, os.Getenv("GITHUB_API_URL"), os.Getenv("GITHUB_SERVER_URL")) == "" {
		return
	}
	token, err := s.token(ctx)
	if err != nil {
		if s.gitea() {
			d.add("forge", "problem", "%v", err)
		}
		return
	}
	var self forge.User
	client, err := s.client(cmp.Or(name, "any/repository"), token, Options{Emit: func(event.Event) {}})
	if err == nil {
		self, err = signedIn(ctx, client)
	}
	if err == nil && name != "" {
		_, err = client.Repository(ctx)
	}
	switch {
	case err == nil:
		d.add("forge", "ok", "signed in as %s", self.Login)
	case errors.Is(err, context.DeadlineExceeded):
		d.add("forge", "warning", "no answer within %s, so the token was not tried", forgePatience)
	case errors.Is(err, forge.ErrBadToken):
		d.add("forge", "problem", "%v", err)
	default:
		d.add("forge", "warning", "%v", err)
	}
}
