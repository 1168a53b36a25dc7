package convention

import (
	"strings"
	"testing"
)

func TestSubjectsFollowTheHistory(t *testing.T) {
	for _, c := range []struct{ history, title, file, want string }{
		{"Add a|Fix b|drop c", "Fix the leak", "net/a.go", "Fix the leak"},
		{"add a|fix b|drop c|Release 1", "Fix the leak", "net/a.go", "fix the leak"},
		{"add a|fix b|drop c", "URL keeps its case", "net/a.go", "URL keeps its case"},
		{"net/http: add a|net: fix b|os: drop c", "Fix the leak", "src/net/http/a.go", "net/http: fix the leak"},
		{"net: Add a|net: Fix b|os: Drop c", "io: Fix the leak", "io/a.go", "io: Fix the leak"},
		{"[net] Add a|[net] Fix b|[os] Drop c", "Fix the leak", "mux.go", "[mux] Fix the leak"},
		{"AB-1: Add a|AB-2: Fix b|AB-3: Drop c", "Fix the leak", "mux.go", "Fix the leak"},
	} {
		change := Change{Title: c.title, Files: []string{"README.md", c.file}, Style: Learn(strings.Split(c.history, "|"))}
		if got := Subject("", false, change); got != c.want {
			t.Errorf("after %q: %q, want %q", c.history, got, c.want)
		}
	}
}
