package gitops

import (
	"slices"
	"strings"
	"testing"
)

func TestReadConflict(t *testing.T) {
	hunk := func(ours, ancestor, theirs string) string {
		marker := func(c string) string { return strings.Repeat(c, markerSize) }
		return marker("<") + " a\n" + ours + marker("|") + " b\n" + ancestor + marker("=") + "\r\n" + theirs + marker(">") + " c\n"
	}
	underlined := "Title\n=======\n" + strings.Repeat("=", 60) + "\n"
	got := readConflict("f", "top\n"+hunk(underlined, "", "theirs\n")+"middle\n"+hunk("", "old\n", "new\n"))
	if want := []Hunk{{2, underlined, "", "theirs\n"}, {6, "", "old\n", "new\n"}}; !slices.Equal(got.Hunks, want) {
		t.Errorf("got %+v", got.Hunks)
	}
	if text := got.Text(func(h Hunk) string { return h.Theirs }); string(text) != "top\ntheirs\nmiddle\nnew\n" {
		t.Errorf("their side is %q", text)
	}
}

func TestFollowLines(t *testing.T) {
	const old = "a\nb\nc\nd\n"
	for now, want := range map[string]string{
		old: "a\n[b\nc\n]d\n", "new\nA\nb\nc\nD\n": "new\nA\n[b\nc\n]D\n", "b\nc\n": "[b\nc\n]",
		"a\nb\nC\nd\n": "", "a\nb\nnew\nc\nd\n": "", "": "",
	} {
		got := ""
		if start, end, unchanged := FollowLines(old, now, 2, 3); unchanged {
			got = now[:start] + "[" + now[start:end] + "]" + now[end:]
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", now, got, want)
		}
	}
}
