package pathpattern

import (
	"strings"
	"testing"
)

func TestPatterns(t *testing.T) {
	for pattern, want := range map[string][2]string{ // what it covers, and what it does not
		"*.sql":                 {"a.sql db/deep/A.SQL", "a.sqlite"},
		"**.sql":                {"db/a.sql", "a.py"},
		"db/**.sql":             {"db/a.sql db/x/a.sql", "a.sql"},
		".sql":                  {"db/a.sql", "sql"},
		"migrations/":           {"migrations/a app/migrations/b", "migrations.py"},
		"/docs":                 {"docs/a", "x/docs/a"},
		"./docs/api":            {"docs/api/a", "x/docs/api/a docs/b"},
		`src\gen\`:              {"src/gen/a", "src/a"},
		`src\*.go`:              {"src/a.go", "a.go"},
		"*.{sql,md}":            {"x/a.sql a.md", "a.py"},
		"a.py, *.sql lib/":      {"a.py x/b.sql lib/c", "b.py"},
		"“*.sql”":               {"a.sql", "a.py"},
		"app/[id]/page.tsx":     {"app/[id]/page.tsx", "app/x/page.tsx"},
		"# all\ndb/**\n!db/a\n": {"db/b db/x/a", "db/a all"},
	} {
		list, err := Parse([]string{pattern})
		if err != nil {
			t.Fatal(err)
		}
		for i, files := range want {
			for file := range strings.FieldsSeq(files) {
				if list.Covers(file) != (i == 0) {
					t.Errorf("%q covers %q: %v", pattern, file, i != 0)
				}
			}
		}
	}
	for _, pattern := range []string{"[a", `.*\.sql`, "^db/", `\.sql$`, "../x", "~/repo/x", `C:\repo\x`, "!"} {
		if _, err := Parse([]string{pattern}); err == nil {
			t.Errorf("%q was accepted", pattern)
		}
	}
}
