package words

import "testing"

func TestVisible(t *testing.T) {
	for name, c := range map[string]struct{ in, want string }{
		"comment":               {"Add sum<!-- and\nmore --> now", "Add sum now"},
		"unclosed comment":      {"Add sum\n\n<!-- more\n\nand more", "Add sum"},
		"comment around code":   {"A\n\n<div>\n<!--\n\n```\nmore\n```\n\n-->", "A\n\n<div>"},
		"invisible characters":  {"A\u200bdd\u2060 \U000E0041su\u202em\ufe0f\u3164", "Add sum"},
		"fence broken in two":   {"`\u200b``\n<!-- more -->\nA", "```\n\nA"},
		"alt text":              {"![more `code` [x]](a.png) A", "![](a.png) A"},
		"link title":            {`[docs](a.md "more") A`, "[docs](a.md) A"},
		"link definition":       {"A\n\n[//]: # (more)", "A"},
		"attributes":            {`A <img alt="more > x" src=a.png> List<String>`, "A <img> List<String>"},
		"instruction":           {"A <?more?>", "A"},
		"fence's info":          {"```go more\nx\n```", "```go\nx\n```"},
		"comment in a fence":    {"```html\n<!-- kept -->\n<a href=\"x\">\n```", "```html\n<!-- kept -->\n<a href=\"x\">\n```"},
		"comment in a span":     {"Strip `<!-- kept -->` and `![a](b)`", "Strip `<!-- kept -->` and `![a](b)`"},
		"opening shown as text": {"Escape <!-- in titles", "Escape <!-- in titles"},
		"line ends":             {"a\r\nb 修正", "a\nb 修正"},
	} {
		if got := Visible(c.in); got != c.want {
			t.Errorf("%s: Visible(%q) = %q, want %q", name, c.in, got, c.want)
		}
	}
}

func TestCommand(t *testing.T) {
	for _, c := range []struct {
		in, verb, note string
		ok             bool
	}{
		{"/pullwright approve", Approve, "", true},
		{" /Pullwright Retry\r\nuse tabs<!-- more -->", Retry, "use tabs", true},
		{"/pullwright fix: the name", Fix, "the name", true},
		{"/pullwright", "", "", true},
		{"/pullwrights stop", "", "", false},
		{"> /pullwright stop", "", "", false},
		{"Try this:\n/pullwright stop", "", "", false},
		{"<!-- /pullwright stop -->", "", "", false},
	} {
		if verb, note, ok := Command(c.in); verb != c.verb || note != c.note || ok != c.ok {
			t.Errorf("Command(%q) = %q, %q, %v", c.in, verb, note, ok)
		}
	}
}
