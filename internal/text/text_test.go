package text

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func TestDecode(t *testing.T) {
	for _, saved := range []string{"é\n", "\xef\xbb\xbfé\r\n", "\xff\xfe\xe9\x00\r\x00\n\x00", "\xfe\xff\x00\xe9\x00\n", "é\r"} {
		if got, ok := Decode([]byte(saved)); !ok || got != "é\n" {
			t.Errorf("%q: %q, %v", saved, got, ok)
		}
	}
	for _, bad := range []string{"a\x00b", "Gr\xfcn"} {
		if _, ok := Decode([]byte(bad)); ok {
			t.Errorf("%q was taken for text", bad)
		}
	}
}

func TestCleanAndLine(t *testing.T) {
	if got := Line("\x1b[31mred\x1b]0;title\a\r\n\u202eand  more", 9); got != "red and…" {
		t.Errorf("got %q", got)
	}
}

func TestShortenKeepsBothEnds(t *testing.T) {
	got := Shorten("head"+strings.Repeat("é", 5000)+"tail", 101)
	if !utf8.ValidString(got) || !strings.HasPrefix(got, "head") || !strings.HasSuffix(got, "tail") || len(got) > 140 {
		t.Errorf("got %q", got)
	}
}

func TestInert(t *testing.T) {
	for s, want := range map[string]string{
		"ping @bob, mail a@b.c":                 "ping @|bob, mail a@b.c",
		"Fixes #1, closes: o/r#2":               "Fi|xes #1, clos|es: o/r#2",
		"resolved https://x.test/o/r/issues/3":  "resolv|ed https://x.test/o/r/issues/3",
		"reopens #1, closes !2, fine #3":        "reope|ns #1, clos|es !2, fine #3",
		"fixed https://x.test/o/r/pulls/3":      "fi|xed https://x.test/o/r/pulls/3",
		"fix the parser, see #4 and prefix #5.": "fix the parser, see #4 and prefix #5.",
	} {
		if got := strings.ReplaceAll(Inert(s), "\u200b", "|"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// The counts are those of Granite 3.3's tokenizer, which gives each digit a token.
func TestTokensCoverNumbersAndHashes(t *testing.T) {
	for line, counted := range map[string]int{
		"1024, 2048, 4096, 8192, 16384, 32768,\n":           38,
		"h1:QY8M92nrzkmr798gCo3kmMyqXFzdQVpxLlGPRBij0P8=\n": 34,
		"return strings.Join(parts, separator)\n":           10,
	} {
		if got := Tokens(line); got < counted || got > counted*3/2 {
			t.Errorf("%q: %d tokens, and a model counts %d", line, got, counted)
		}
	}
}
