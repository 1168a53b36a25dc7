package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestErrors runs the stories of known issues and references. $SEARXNG is a server that logs its queries to
// the file "queries", and answers with the file "answer.json" or, without one, with 403.
func TestErrors(t *testing.T) {
	params := scriptParams("testdata/errors")
	params.Condition = func(name string) (bool, error) {
		if name != "tmpfs" {
			return false, fmt.Errorf("unknown condition %q", name)
		}
		return exec.Command("unshare", "-rm", "mount", "-t", "tmpfs", "none", t.TempDir()).Run() == nil, nil
	}
	params.Setup = func(env *testscript.Env) error {
		queries := ""
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			queries += fmt.Sprintln(r.URL.Path, r.FormValue("format"), r.FormValue("q"))
			answer, err := os.ReadFile(filepath.Join(env.WorkDir, "answer.json"))
			if os.WriteFile(filepath.Join(env.WorkDir, "queries"), []byte(queries), 0o644) != nil || err != nil {
				w.WriteHeader(http.StatusForbidden)
			}
			_, _ = w.Write(answer)
		}))
		env.Defer(server.Close)
		env.Setenv("SEARXNG", server.URL)
		return setUp(env)
	}
	testscript.Run(t, params)
}
