package libraries

import (
	"strings"
	"testing"
)

func TestStated(t *testing.T) {
	for request, want := range map[string]string{
		"REQUIRED: pymodbus\nPROHIBITED: minimalmodbus":                                                                                                 "+pymodbus -minimalmodbus",
		"- **REQUIRED:** `pymodbus` (for the bus)\n- **PROHIBITED**: a, b.":                                                                             "+pymodbus -a -b",
		"REQUIRED:\u00a0httpx>=0.27,<1 and rich 13.1\nprohibited: [os.path]":                                                                            "+httpx@0.27 +rich@13.1 -os.path",
		"## Required libraries\n\n- github.com/google/uuid for ids\n- @a/b@2":                                                                           "+github.com/google/uuid +@a/b@2",
		"PROHIBITED:\n* pickle - it is unsafe\n* npm:left-pad\n\n* later":                                                                               "-pickle -npm:left-pad",
		"A maintainer wrote: PROHIBITED: requests":                                                                                                      "-requests",
		"```yaml\nlibraries:\n  required:\n    - name: httpx\n      min_version: '0.27'\n      prohibited: [sync]\n  prohibited: pickle, requests\n```": "+httpx@0.27 -pickle -requests",
		"REQUIRED: the output must be sorted":                                                                                                           "?",
		"REQUIRED: DATABASE_URL\nREQUIRED: tests":                                                                                                       "? ?",
		"REQUIRED: --index-url=x, ../a, https://example.com/a":                                                                                          "?",
		"Required: login\nrequired: true\nPROHIBITED: none":                                                                                             "",
		"It is REQUIRED: sorting\nRequired fields are checked.":                                                                                         "",
	} {
		var got []string
		rules, unread := Stated(request)
		for _, rule := range rules {
			got = append(got, strings.TrimSuffix(map[bool]string{false: "+", true: "-"}[rule.Prohibited]+rule.Name+"@"+rule.MinVersion, "@"))
		}
		if got := strings.TrimSpace(strings.Join(got, " ") + strings.Repeat(" ?", len(unread))); got != want {
			t.Errorf("%q: got %q, want %q", request, got, want)
		}
	}
}

func TestSame(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"Requests", "pypi:requests[socks]"}: true, {"yaml", "PyYAML"}: true,
		{"cobra", "github.com/spf13/cobra"}: true, {"npm:a", "pypi:a"}: false, {"pymodbus", "minimalmodbus"}: false,
	} {
		if Same(pair[0], pair[1]) != want {
			t.Errorf("%v: want %v", pair, want)
		}
	}
}
