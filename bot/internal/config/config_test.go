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
	return Load([]byte(file))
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
		"Write-Tests: never":            "line 1: unknown key Write-Tests: write it as write_tests",
		"limits: {tasks: -1}":           `limits.tasks is "-1": use a whole number of 1 or more`,
		"limits: {tasks: 1.5}":          "whole number",
		"critic: {pass_score: 11}":      "from 1 to 10",
		"timeouts: {idle: 30}":          "with its unit",
		"timeouts: {idle: 0s}":          "above zero",
		"seed: 1\nseed: 2":              "line 2: seed is set twice",
		"seed: 1\n---\nseed: 2":         "second YAML document",
		"sandbox: {mode: off}":          "a repository may not set sandbox",
		"skills: [x]":                   "a repository may not set skills",
		"forge: {url: http://x}":        "a repository may not set forge",
		"version: 2":                    "update Pullwright",
		"projects: [{test: make}]":      "needs a path",
		"protected: ['[']":              "broken pattern",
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

func TestEveryKeyIsDocumented(t *testing.T) {
	doc, err := os.ReadFile(filepath.Join("..", "..", "..", "docs", "settings.md"))
	if err != nil {
		t.Fatal(err)
	}
	walk(reflect.ValueOf(&settings.Settings{}).Elem(), "", func(l leaf) {
		if !strings.Contains(string(doc), "`"+l.key+"`") {
			t.Errorf("docs/settings.md lacks %s", l.key)
		}
	})
}

func TestResumingForgetsWhatDescribesTheServer(t *testing.T) {
	given := Overrides{"effort": {"quick"}, "ollama.host": {"box"}, "parallel": {"4"}}
	if got, want := given.Lasting(), (Overrides{"effort": {"quick"}}); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
