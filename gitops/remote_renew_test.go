package gitops

import (
	"context"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/pullwright/pullwright/internal/testing/fakegithub"
)

func TestARenewedTokenIsUsedAndHidden(t *testing.T) {
	hub, _, remote := onRunner(t)
	hub.Configure(func(s *fakegithub.Settings) { s.TokenExpired = true })
	_, err := remote.Refs(t.Context())
	wantKind(t, err, ErrDenied)

	token := fakegithub.TokenOf(fakegithub.Maintainer)
	remote.Renew = func(context.Context) (string, error) { return token, nil }
	equal(t, len(must(remote.Refs(t.Context()))), 1)
	hub.Inject(fakegithub.Fault{Match: "info/refs", Status: http.StatusForbidden, Header: map[string]string{"Content-Type": "text/plain"}, Body: "refused " + token})
	_, err = remote.Refs(t.Context())
	wantKind(t, err, ErrDenied, "refused ***")
}

func TestTidyClearsWhatAKilledProcessLeft(t *testing.T) {
	_, r, _ := onRunner(t)
	base, _ := head(t, r)
	ok(t, r.MoveBranch("pullwright/issue-1", "", base))
	run := must(r.SaveRun("a1", "", map[string][]byte{"run.json": []byte("{}")}, nil, "Start"))
	for _, name := range []string{topic, RunRef("a1"), "packed-refs"} {
		ok(t, os.WriteFile(filepath.Join(r.GitDir(), name+".lock"), nil, 0o600))
	}
	ok(t, r.Tidy(t.Context()))
	ok(t, r.CheckBranch("pullwright/issue-1"))
	must(r.SaveRun("a1", run, map[string][]byte{"run.json": []byte("[]")}, nil, "Next"))
}
