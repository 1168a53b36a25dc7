package spec

import (
	"strings"
	"testing"
)

func TestTitleAndLibraries(t *testing.T) {
	for source, want := range map[string]string{
		"\n## Add a parser.\n\nMore.":                        "Add a parser",
		"Fix a.py, e.g. its loop. Then rest.":                "Fix a.py, e.g. its loop",
		"---\ntitle: From the front\n---\n# Not this":        "From the front",
		"---\nA rule, and no front matter: [\n---\nThe body": "The body",
		strings.Repeat("word ", 30):                          strings.Repeat("word ", 13) + "word…",
	} {
		if got, err := Read("", source, nil); err != nil || got.Title != want {
			t.Errorf("%q: %q, %v", source, got.Title, err)
		}
	}
	got, err := Read("-", "", strings.NewReader("---\nlibraries:\n  required: [httpx]\n---\nFetch a page"))
	if err != nil || len(got.Libraries.Required) != 1 {
		t.Errorf("got %+v, %v", got, err)
	}
	if _, err := Read("", "---\nlibraries:\n  needed: [httpx]\n---\nFetch a page", nil); err == nil {
		t.Error("a misspelt rule was lost silently")
	}
}

func TestRulesAreNeverDropped(t *testing.T) {
	const rules = "libraries:\n  prohibited: pickle, requests\n"
	for _, source := range []string{
		"title: Cache it\n" + rules,
		"\uFEFFtitle: Cache it\r\nlibraries:\r\n  prohibited:\r\n    - pickle, requests\r\n",
		`{"title": "Cache it", "libraries": {"prohibited": ["pickle", "requests"]}}`,
		"# Cache it\n\nUse a file: any will do: really.\n\n```yaml\n" + rules + "```\n",
	} {
		got, err := Read("-", "", strings.NewReader(source))
		if p := got.Libraries.Prohibited; err != nil || got.Title != "Cache it" || len(p) != 2 || p[1].Name != "requests" {
			t.Errorf("%q: %+v, %v", source, got, err)
		}
	}
	for source, want := range map[string]string{
		"title: a\nlibraries:\n  prohibited: pickle requests\n": "put commas between names",
		"title: a\nlibraries:\n  required: [httpx>=0.27]\n":     "min_version",
		"title: a\nlibraries:\n  prohibited: [pickle\n":         "mend the YAML",
	} {
		if _, err := Read("-", "", strings.NewReader(source)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", source, err)
		}
	}
}
