package result

import (
	"os"
	"strings"
	"testing"

	"github.com/pullwright/pullwright/pipeline/internal/bench/task"
)

func TestWithinABudget(t *testing.T) {
	for _, c := range []struct {
		kind, draws   string
		budget, calls int
		verdict       string
		complete      bool
	}{
		{Bare, "-B", 0, 1, "failed", true},
		{Bare, "V", 0, 1, "failed", true},
		{Redrawn, "B-", 99, 1, "solved at once", true},
		{Redrawn, "--B", 20, 2, "failed", true},
		{Redrawn, "--B", 21, 3, "solved", true},
		{Redrawn, "-VB", 99, 2, "wrongly passed", true},
		{Redrawn, "-H", 20, 2, "failed", true},
		{Redrawn, "-TB", 99, 2, "out of time", true},
		{Redrawn, "--", 21, 2, "failed", false},
	} {
		if r, complete := drawn(c.draws).Within(c.kind, c.budget); r.Usage.Calls != c.calls || r.Verdict() != c.verdict || complete != c.complete {
			t.Errorf("%+v: %d calls, %s, complete %t", c, r.Usage.Calls, r.Verdict(), complete)
		}
	}
}

func TestAFolderRefusesWhatDoesNotBelong(t *testing.T) {
	f, info := Folder(t.TempDir()), task.Info{Suite: "go-fix", ID: "1", Digest: "a"}
	for range 2 {
		if claim, enter := f.Claim(t.Context(), Setup{Model: "a"}), f.Enter(t.Context(), info); claim != nil || enter != nil {
			t.Fatal(claim, enter)
		}
	}
	saved := func(content string) error {
		if err := os.WriteFile(f.Path(info, "quick.json"), []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
		_, _, err := f.Read()
		return err
	}
	for want, err := range map[string]error{
		"holds results for a,":   f.Claim(t.Context(), Setup{Model: "b"}),
		"from another task file": f.Enter(t.Context(), task.Info{Suite: "go-fix", ID: "1", Digest: "b"}),
		"quick.json is damaged":  saved(`{"version": 1, "da`),
		"use a newer build":      saved(`{"version": 2, "data": []}`),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
