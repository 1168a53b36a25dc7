package post

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/pullwright/pullwright/internal/record"
)

func TestDescriptionFitsOnceInert(t *testing.T) {
	r := &record.Record{
		RunID: "0a1b2c3d", Outcome: record.Failed, Reason: "It failed.", Planning: []*record.Planning{record.NewPlanning("")},
		Request: record.Request{Title: "Title", Text: strings.Repeat("é @a fixes #1\n", 700)},
		Forge:   &record.Forge{Anchor: "issues/7", Issue: 7},
	}
	for limit := 2000; limit < 14000; limit += 397 {
		got := Description(r, limit, true)
		if n := utf8.RuneCountInString(got); n > limit || !utf8.ValidString(got) {
			t.Fatalf("limit %d: %d code points, valid: %v", limit, n, utf8.ValidString(got))
		}
		if strings.Contains(got, "@a") || strings.Contains(got, "fixes #1") || strings.Count(got, "```")%2 != 0 {
			t.Fatalf("limit %d: live text or an open fence in\n%s", limit, got)
		}
		if !strings.Contains(got, "\nCloses #7\n") || Anchor(got) != "issues/7" {
			t.Fatalf("limit %d: the issue is lost in\n%s", limit, got)
		}
	}
}
