package words

import (
	"slices"
	"testing"
)

func TestMentions(t *testing.T) {
	for comment, want := range map[string]string{
		"@pullwright why?":          "why?",
		"@Our-Bot, why?":            "why?",
		"@our-bot[bot]\u00a0why?":   "why?",
		"Over to you, @pullwright.": "Over to you, @pullwright.",
		"> @pullwright why?\n\nYes": "",
		"`@pullwright` is its name": "",
		"<!-- @pullwright -->":      "",
		"me@pullwright.example":     "",
		"@pullwright-fan why?":      "",
		"@pullwright/team why?":     "",
	} {
		if rest, ok := Mentions(comment, "our-bot[bot]"); rest != want || ok != (want != "") {
			t.Errorf("%q gives %q, %t", comment, rest, ok)
		}
	}
}

func TestSuggestion(t *testing.T) {
	for _, c := range []struct {
		comment, lines string
		ok             bool
	}{
		{"Shorter:\r\n```suggestion\r\n\treturn 1\r\n```", "\treturn 1\n", true},
		{"```suggestion\n```", "", true},
		{"````suggestion\n```go\n```\n````", "```go\n```\n", true},
		{"> ```suggestion\n> a\n> ```", "", false},
		{"```suggestion\na\n```\nor\n```suggestion\nb\n```", "", false},
	} {
		if lines, ok := Suggestion(c.comment); ok != c.ok || ok && lines != c.lines {
			t.Errorf("%q gives %q, %t", c.comment, lines, ok)
		}
	}
}

func TestDependsOn(t *testing.T) {
	for body, want := range map[string][]int{
		"Do it.\r\nDepends on #2":                   {2},
		"- **Depends on:** #2, #3 and #4":           {2, 3, 4},
		"depends\u00a0on\u00a0#2":                   {2},
		"Do it. Depends on #2.":                     {2},
		"Depends on #2, unlike #3":                  {2},
		"It no longer depends on #2":                nil,
		"Depends on other/repo#2":                   nil,
		"```\nDepends on #2\n```\n> Depends on #3":  nil,
		"<!-- Depends on #2 -->\n`Depends on #3` x": nil,
	} {
		if got := DependsOn(body); !slices.Equal(got, want) {
			t.Errorf("%q gives %v, want %v", body, got, want)
		}
	}
}
