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
