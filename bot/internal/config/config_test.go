package config

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/pullwright/pullwright/internal/settings"
)

func load(t *testing.T, file string) (settings.Settings, error) {
	t.Setenv("PULLWRIGHT_CONFIG", "")
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	return Load([]File{{Name: RepoFile, Data: []byte(file)}})
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "version: 1\nlimits:\n  corrections: 010\ntimeouts:\n  idle: 90s\nlibraries:\n  required: [a, {name: b, min_version: 1.10}]\n"
	utf16 := "\xff\xfe" + strings.Join(strings.Split(clean, ""), "\x00") + "\x00"
	want := settings.Default()
	want.Limits.Corrections, want.Timeouts.Idle = 10, 90*time.Second
	want.Libraries.Required = []settings.Library{{Name: "a"}, {Name: "b", MinVersion: "1.10"}}
	for _, file := range []string{clean, "\xef\xbb\xbf" + strings.ReplaceAll(clean, "\n", "\r\n"), utf16, "---\n" + clean + "---\n"} {
		if got, err := load(t, file); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: %+v, %v", file, got, err)
		}
	}
	if got, err := load(t, "# nothing\n"); err != nil || !reflect.DeepEqual(got, settings.Default()) {
		t.Errorf("comments only: %+v, %v", got, err)
	}
}

func TestErrorsNameTheCauseAndTheFix(t *testing.T) {
	for file, want := range map[string]string{
		"Write-Tests: never":         "line 1: unknown key Write-Tests: write it as write_tests",
		"limits: {tasks: -1}":        `limits.tasks is "-1": use a whole number of 1 or more`,
		"limits: {tasks: 1.5}":       "whole number",
		"critic: {pass_score: 11}":   "from 1 to 10",
		"timeouts: {idle: 30}":       "with its unit",
		"timeouts: {idle: 0s}":       "above zero",
		"seed: 1\nseed: 2":           "line 2: seed is set twice",
		"seed: 1\n---\nseed: 2":      "second YAML document",
		"sandbox: {mode: off}":       "a repository may not set sandbox",
		"skills: [x]":                "a repository may not set skills",
		"forge: {url: http://x}":     "a repository may not set forge",
		"version: 2":                 "update Pullwright",
		"projects: [{test: make}]":   "needs a path",
		"protected: ['[']":           "broken pattern",
		"seed: 1\ntest:\u00a0make":   "line 2: this line has a no-break space",
		"protected:\n  -\u00a0a.sql": "line 2: this line has a no-break space",
		"```yaml\nseed: 1\n```":      "line 1: this is a Markdown code fence",
		"protected:\n  - *.sql":      "line 2: a value that starts with * needs quotes",
		"libraries: {required: [&r {name: a, prohibited: [" + strings.Repeat("b,", 200) + "]}" + strings.Repeat(", *r", 9000) + "]}": "limit of 10,000 values",
		"model: [a]":                    "takes one value",
		"limits:\n\tcorrections: 1":     "indent with spaces",
		"temperature: {critic: hot}":    "from 0 to 2",
		"libraries: {required: [a, ~]}": "empty item",
	} {
		if _, err := load(t, file); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", file, err, want)
		}
	}
}

func TestProtectedListsAddUp(t *testing.T) {
	own := filepath.Join(t.TempDir(), "config.yml")
	t.Setenv("PULLWRIGHT_CONFIG", own)
	if err := os.WriteFile(own, []byte("protected: [own]"), 0o600); err != nil {
		t.Fatal(err)
	}
	s, err := Load([]File{{Data: []byte("protected: ['!own', committed]")}, {Data: []byte("protected: new\nseed: 9\nunknown: 1"), Uncommitted: true}})
	if err == nil {
		err = Apply(&s, Overrides{"protected": {"flag"}}, Variable)
	}
	if got := strings.Join(s.Protected, " "); err != nil || got != "new !own committed own flag" || s.Seed == 9 {
		t.Errorf("got %q, seed %d, %v", got, s.Seed, err)
	}
}

func TestEveryKeyIsDocumented(t *testing.T) {
	doc, err := os.ReadFile(filepath.Join("..", "..", "..", "docs", "reference.md"))
	if err != nil {
		t.Fatal(err)
	}
	walk(reflect.ValueOf(&settings.Settings{}).Elem(), "", func(l leaf) {
		if !strings.Contains(string(doc), "`"+l.key+"`") {
			t.Errorf("docs/reference.md lacks %s", l.key)
		}
	})
}

func TestResumingForgetsWhatDescribesTheServer(t *testing.T) {
	given := Overrides{"effort": {"quick"}, "ollama.host": {"box"}, "parallel": {"4"}}
	if got, want := given.Lasting(), (Overrides{"effort": {"quick"}}); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
