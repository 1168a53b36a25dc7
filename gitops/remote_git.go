package gitops

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/proc"
	"github.com/pullwright/pullwright/internal/text"
)

const (
	gitTimeout = 30 * time.Minute
	maxSaid    = 600
)

// retryPauses lie between the tries of one operation.
var retryPauses = []time.Duration{time.Second, 3 * time.Second, 9 * time.Second}

// errPassing marks a fault that another try may not meet.
var errPassing = errors.New("a passing fault")

func retry(ctx context.Context, try func() error) error {
	err := try()
	for _, pause := range retryPauses {
		if !errors.Is(err, errPassing) {
			break
		}
		select {
		case <-time.After(pause):
			err = try()
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return err
}

func runGitCommand(ctx context.Context, cmd proc.Cmd) (proc.Result, error) {
	result, err := proc.Run(ctx, cmd)
	if err != nil && ctx.Err() == nil {
		return result, fmt.Errorf("remotes need the git program; install Git 2.29 or later: %s", err.Error())
	}
	return result, err
}

// credentialHelper answers from the environment. Unlike an extra header, it is not carried along
// when a server redirects to another host.
const credentialHelper = `!f() { test "$1" != get || printf 'username=%s\npassword=%s\n' "$PULLWRIGHT_GIT_USER" "$PULLWRIGHT_GIT_PASSWORD"; }; f`

// git runs a command that talks to e, and returns its output even if it fails.
func (m *Remote) git(ctx context.Context, e endpoint, doing, stdin string, args ...string) (string, error) {
	e, err := m.renewed(ctx, e)
	if err != nil {
		return "", err
	}
	var settings, env []string
	if e.password != "" {
		// The empty helper drops the user's own, which would store the token.
		settings = []string{"credential.helper=", "credential." + e.origin + ".helper=" + credentialHelper}
		env = []string{"PULLWRIGHT_GIT_USER=" + e.user, "PULLWRIGHT_GIT_PASSWORD=" + e.password}
		for key, value := range m.repo.config() { // actions/checkout leaves its own token in one of these
			if strings.HasSuffix(key, ".extraheader") && strings.HasPrefix(strings.ToLower(value), "authorization:") {
				settings = append(settings, key+"=")
			}
		}
	}
	if !m.Prompt {
		env = append(env, "GIT_TERMINAL_PROMPT=0", "GCM_INTERACTIVE=never")
	}
	cmd := m.repo.gitCommand(settings, args...)
	cmd.Env, cmd.Stdin, cmd.Terminal = append(cmd.Env, env...), []byte(stdin), m.Prompt
	result, err := runGitCommand(ctx, cmd)
	if err != nil || result.ExitCode == 0 {
		return result.Stdout, err
	}
	failure := &gitError{doing: doing + " " + e.String(), said: e.scrub(result.Stderr)}
	if result.TimedOut {
		failure.said, failure.fix = "git did not finish in "+gitTimeout.String(), "check the network"
	} else {
		failure.diagnose(faults)
	}
	return e.scrub(result.Stdout), failure
}

// renewed gives a fresh token only to an endpoint that had the first.
func (m *Remote) renewed(ctx context.Context, e endpoint) (endpoint, error) {
	if m.Renew == nil || !e.hasToken {
		return e, nil
	}
	token, err := m.Renew(ctx)
	if err == nil {
		e.password, err = cleanToken(token)
	}
	return e, err
}

// diagnosis tells from Git's words what went wrong.
type diagnosis struct {
	words *lazy.Regexp
	kind  error
	fix   string
}

var faults = []diagnosis{
	{lazy.MustCompile(`Host key verification failed`), ErrDenied, "connect once with ssh to check and accept the host's key"},
	{lazy.MustCompile(`Permission denied \(`), ErrDenied, "add your SSH key to the account, and load it with `ssh-add`"},
	{lazy.MustCompile(`Authentication failed|could not read (Username|Password)|(error:|HTTP) 401`), ErrDenied, "give a valid token"},
	{lazy.MustCompile(`(error:|HTTP) 403|Permission to \S+ denied|marked as read only`), ErrDenied, "the account needs write access, and a token `contents: write`"},
	{lazy.MustCompile(`(?i)repository ('.*' )?not found|does not appear to be a git repository`), ErrDenied, "check the URL, and that the account or token has access to it"},
	{lazy.MustCompile(`not our ref|unadvertised object`), fs.ErrNotExist, "the commit is not there; push it first"},
	{lazy.MustCompile(`unknown option`), nil, "install Git 2.29 or later"},
	{lazy.MustCompile(`(?i)(error:|HTTP) (5\d\d|429|408)|RPC failed; curl|hung up unexpectedly|early EOF|empty reply|failure when receiving|too slow|timed out|` +
		`connection (reset|refused|closed)|(couldn't|failed to) connect|could not resolve host`), errPassing, "check the network, and try again"},
	{lazy.MustCompile(`cannot lock ref|shallow\.lock|shallow file has changed|couldn't find remote ref`), errPassing, "another process is at work; try again"},
}

// gitError is a run of git that failed.
type gitError struct {
	doing, said, fix string
	kind             error
}

func (e *gitError) diagnose(known []diagnosis) {
	if i := slices.IndexFunc(known, func(d diagnosis) bool { return d.words.MatchString(e.said) }); i >= 0 {
		e.kind, e.fix = known[i].kind, known[i].fix
	}
}

var gitNoise = lazy.MustCompile(`(?m)^(hint:.*|error: failed to push some refs.*|(remote: *)?((fatal|error): )?)`)

func (e *gitError) Error() string {
	message := "cannot " + e.doing + ": " + text.Line(gitNoise.ReplaceAllString(e.said, ""), maxSaid)
	if e.fix != "" {
		message += "; " + e.fix
	}
	return message
}

func (e *gitError) Unwrap() error { return e.kind }
