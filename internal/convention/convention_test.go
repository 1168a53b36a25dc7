package convention

import (
	"strings"
	"testing"

	"github.com/pullwright/pullwright/internal/repofs/memtree"
	"github.com/pullwright/pullwright/internal/settings"
)

func TestSubject(t *testing.T) {
	long := strings.Repeat("word ", 30)
	for _, c := range []struct {
		template     string
		conventional bool
		title, want  string
	}{
		{"", false, "Add a flag", "Add a flag"},
		{"", false, "Fix: Add a flag", "Fix: Add a flag"},
		{"", true, "Add a flag.", "feat: add a flag"},
		{"", true, "Fix(cli)!: Take flags", "fix(cli)!: take flags"},
		{"", true, "ParseURL: Reject spaces", "feat: `ParseURL`: Reject spaces"},
		{"", true, "...", "feat: make the requested change"},
		{"{type}(app): {title}", true, "docs: Say more", "feat(app): say more"},
		{"{title} (#{issue})", false, "Use {run}\nas @me says", "Use {run} as @\u200bme says (#7)"},
		{"{task}: {title}", false, "Add a flag", "Add a flag"},
		{"{title} (#{issue})", false, long, long[:64] + " w… (#7)"},
	} {
		if got := Subject(c.template, c.conventional, Change{Title: c.title, Type: Feature, Issue: 7, Run: "r"}); got != c.want {
			t.Errorf("%q with %q gives %q, want %q", c.title, c.template, got, c.want)
		}
	}
}

func TestBranch(t *testing.T) {
	for _, c := range []struct {
		template, title string
		issue           int
		want            string
	}{
		{"", "Add a flag", 0, "pullwright/add-a-flag"},
		{"", "Add a flag", 7, "pullwright/issue-7"},
		{"", "旗", 0, "pullwright/fallback"},
		{"{type}/{issue}-{slug}", "feat: Add a flag", 7, "feat/7-add-a-flag"},
		{"{type}/{issue}-{slug}", "Add a flag", 0, "feat/add-a-flag"},
		{"bot/{issue}/{slug}", "Add a flag", 0, "bot/add-a-flag"},
		{"bot/{slug}-{issue}", "../{type}", 0, "bot/type"},
	} {
		if got := Branch(c.template, Change{Title: c.title, Type: Feature, Issue: c.issue}, "fallback"); got != c.want {
			t.Errorf("%q with %q gives %q, want %q", c.title, c.template, got, c.want)
		}
	}
}

func TestDetect(t *testing.T) {
	for history, want := range map[string]bool{
		"":                                  false,
		"fix: a":                            false,
		"fix: a|feat(x)!: b|Initial commit": true,
		"fix: a|feat: b|Add c|Add d":        false,
		"net/http: a|cmd: b|docs: c":        false,
		"Fix: a|Fix: b":                     false,
		"fix: a|fix: b|Revert \"a\"|Add c\n\nPullwright-Run: 1|Add d\n\nPullwright-Run: 1":       true,
		"Add a|build: b\n\nSigned-off-by: dependabot[bot]|build: c\n\nSigned-off-by: dependabot": false,
	} {
		if got := Detect(memtree.Of(nil), strings.Split(history, "|")); got != want {
			t.Errorf("%q gives %t", history, got)
		}
	}
}

func TestTypeOf(t *testing.T) {
	for change, want := range map[string]string{
		"Add a flag|main.go":            "",
		"Add a flag|a_test.go tests/b":  "test",
		"Add a flag|README.md docs/a.x": "docs",
		"Rename Foo|a.go a_test.go":     "refactor",
		"Parsing crashes on tabs|a.go":  "fix",
		"Chore: fix the bug|README.md":  "chore",
	} {
		title, files, _ := strings.Cut(change, "|")
		if got := TypeOf(title, strings.Fields(files)); got != want {
			t.Errorf("%q gives %q, want %q", change, got, want)
		}
	}
}

func TestValidateNeverRepeatsAKey(t *testing.T) {
	err := Validate(settings.Settings{Commit: settings.Commit{SigningKey: "-----BEGIN OPENSSH PRIVATE KEY----- secret"}})
	if err == nil || strings.Contains(err.Error(), "secret") {
		t.Errorf("got %v", err)
	}
}

func TestSlug(t *testing.T) {
	for title, want := range map[string]string{"Fix: a..b ~ [x]?.lock": "fix-a-b-x-lock", "修正": "7", strings.Repeat("abcdefg ", 9): "abcdefg-abcdefg-abcdefg-abcdefg-abcdefg"} {
		if got := Branch("{slug}", Change{Title: title}, "7"); got != want {
			t.Errorf("%q: got %q", title, got)
		}
	}
}
