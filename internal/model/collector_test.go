package model

import (
	"fmt"
	"strings"
	"testing"
)

func TestLoops(t *testing.T) {
	var table strings.Builder
	for i := range 400 {
		fmt.Fprintf(&table, "    case %d: return %d\n", i, i%3)
	}
	if loops(table.String()) || loops(strings.Repeat("0, ", 256)) {
		t.Error("a table was taken for a loop")
	}
	for size, times := range map[int]int{500: 5, 1200: 5, 1201: 3, 1800: 3, 9000: 3} {
		block := table.String()[:size]
		if !loops("start\n" + strings.Repeat(block, times)) {
			t.Errorf("%d bytes, %d times, were missed", size, times)
		}
		if loops("start\n" + strings.Repeat(block, times-1)) {
			t.Errorf("%d bytes, %d times, were taken for a loop", size, times-1)
		}
	}
}

// collect feeds content in pieces of one size, and returns the reply and what was shown.
func collect(req Request, content string, size int) (reply Reply, shown string) {
	req.MaxTokens = 1000
	c := collector{request: req, show: func(p Piece) { shown += p.Text }}
	var err error
	for ; content != "" && err == nil; content = content[min(size, len(content)):] {
		err = c.add(chunk{text: content[:min(size, len(content))]})
	}
	if err == nil {
		_ = c.add(chunk{ending: Complete})
	}
	return c.reply(), shown
}

func TestContentIsReadAlikeInPiecesOfAnySize(t *testing.T) {
	fence := Request{Begun: "a.py\n```\n", Stop: []string{"\n```\n"}}
	for _, c := range []struct {
		name                 string
		req                  Request
		content, want, shown string
		thinks               bool
	}{
		{"plain", Request{}, "  <b>x</b>", "  <b>x</b>", "  <b>x</b>", false},
		{"only the start of an opening", Request{}, "<thi", "<thi", "<thi", false},
		{"a stop that the server ignores", Request{Stop: []string{"\nEND", "x"}}, "a\nb\nEND x", "a\nb", "a\nb", false},
		{"the begun text comes back", fence, "a.py\n```\n  x\n```\nchatter", "  x", "  x", false},
		{"think tags", Request{}, "<think>hm</think>a", "<think>hm</think>a", "a", true},
		{"a stop in the thinking", fence, "<think>\n```\n</think>x\n```\n", "<think>\n```\n</think>x", "x", true},
		{"thinking that never ends", Request{}, "<think>hm", "", "", true},
		{"Harmony", Request{}, "<|channel|>analysis<|message|>hm<|end|><|start|>assistant<|channel|>final<|message|>a<|return|>", "a", "a", true},
		{"Harmony with a format", Request{}, "<|channel|>final <|constrain|>JSON<|message|>{}", "{}", "{}", true},
		{"Harmony with no final channel", Request{}, "<|start|>assistant<|channel|>analysis<|message|>hm", "", "", true},
		{"Gemma", Request{}, "<|channel>thought\nhm<channel|>a", "a", "a", true},
		{"marks inside a file", Request{}, "x = '<|channel|>final<|message|>'", "x = '<|channel|>final<|message|>'", "x = '<|channel|>final<|message|>'", false},
	} {
		for size := 1; size <= len(c.content); size++ {
			reply, shown := collect(c.req, c.content, size)
			if reply.Text != c.want || reply.Ending != Complete || reply.Thought > 0 != c.thinks || !strings.HasPrefix(shown, c.shown) || strings.Contains(shown, "hm") {
				t.Fatalf("%s, in pieces of %d: %+v, showing %q", c.name, size, reply, shown)
			}
		}
	}
}
