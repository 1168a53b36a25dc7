package run

import (
	"strings"
	"testing"

	"github.com/pullwright/pullwright/internal/event"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/settings"
	"github.com/pullwright/pullwright/pipeline/internal/sandbox"
)

func TestGapsNeedTheUsersWord(t *testing.T) {
	for _, c := range []struct {
		mode, answer string
		runs         bool
	}{
		{settings.Auto, "", false}, {settings.Auto, "no", false}, {settings.Auto, "yes", true}, {settings.Required, "yes", false}, {settings.Off, "", true},
	} {
		r, asked := &Run{Record: &record.Record{}, Emit: func(event.Event) {}}, 0
		if r.Settings.Sandbox.Mode = c.mode; c.answer != "" {
			r.Confirm = func(string) bool { asked++; return c.answer == "yes" }
		}
		status := sandbox.Status{Gaps: []string{"network"}}
		err := r.acceptGaps(status)
		if (err == nil) != c.runs || err != nil && !strings.Contains(err.Error(), "--sandbox off") {
			t.Errorf("%+v: %v", c, err)
		}
		if c.runs && (r.acceptGaps(status) != nil || asked > 1 || len(r.Record.Notices) != 1) {
			t.Errorf("%+v: asked %d times, with the notices %q", c, asked, r.Record.Notices)
		}
	}
}
