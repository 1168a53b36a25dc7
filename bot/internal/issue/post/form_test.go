package post

import (
	"strings"
	"testing"
)

func TestFormLeavesTheReportVisible(t *testing.T) {
	for template, want := range map[string]string{
		"1. [X] One\n  * [x] Two, not a[x]": "1. [ ] One\n  * [ ] Two, not a[x]",
		"<!-- Say why":                      "<!-- Say why\n-->",
		"<!--\n```\n-->":                    "<!--\n```\n-->",
		"````\n<!--\n```":                   "````\n<!--\n```\n````",
		formEnd:                             "<!-- report -->",
	} {
		if got := Form(template, "r"); got != formStart("r")+"\n"+want+"\n\n"+formEnd+rule {
			t.Errorf("%q gives %q", template, got)
		}
	}
}

func TestKeptFormIsOnlyThisRuns(t *testing.T) {
	filled := strings.Replace(Form("- [ ] Docs", "r"), "[ ]", "[x]", 1)
	if got := KeptForm(filled+"# Passed\n"+formEnd, "r"); got != filled {
		t.Errorf("got %q", got)
	}
	if got := KeptForm(filled, "other") + KeptForm("# Passed\n"+filled, "r"); got != "" {
		t.Errorf("got %q", got)
	}
}
