package github

import (
	"context"
	"os"
	"strings"
	"time"

	"github.com/pullwright/pullwright/bot/internal/forge"
	"github.com/pullwright/pullwright/internal/proc"
)

const ghTimeout = 30 * time.Second

// Token returns GITHUB_TOKEN, or GH_TOKEN, or what `gh auth token` has for the server in
// GITHUB_SERVER_URL. If there is none, the error matches forge.ErrBadToken.
func Token(ctx context.Context) (string, error) {
	for _, name := range []string{"GITHUB_TOKEN", "GH_TOKEN"} {
		if token := strings.TrimSpace(os.Getenv(name)); token != "" {
			return token, nil
		}
	}
	_, host, err := endpoints("", "")
	if err != nil {
		return "", err
	}
	result, err := proc.Run(ctx, proc.Cmd{Args: []string{"gh", "auth", "token", "--hostname=" + host}, Timeout: ghTimeout})
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	if token := strings.TrimSpace(result.Stdout); err == nil && result.ExitCode == 0 && token != "" {
		return token, nil
	}
	return "", &forge.Error{
		Kind: forge.ErrBadToken, Op: "sign in to " + host, Cause: "there is no token",
		Fix: "set GITHUB_TOKEN or GH_TOKEN, or run `gh auth login`",
	}
}
