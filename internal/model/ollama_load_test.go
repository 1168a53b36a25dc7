package model

import (
	"strings"
	"testing"

	"github.com/pullwright/pullwright/internal/settings"
	"github.com/pullwright/pullwright/internal/testing/fakeollama"
)

func TestContextStepsDown(t *testing.T) {
	for _, c := range []struct {
		machine   string
		mayShrink bool
		window    int
		why       string
		onCPU     bool
	}{
		{"gpu=32768", true, 32768, "", false},
		{"", true, 32768, "", true},
		{"gpu=10000", true, 8192, "with 16384 it does not fit the GPU", false},
		{"gpu=10000", false, 32768, "", true},
		{"loads=5000", true, 4096, "could not load it with 8192 (llama-server process has terminated", true},
		{"gpu=4096", true, 32768, "", true}, // too large for the GPU with any useful context
		{"gpu=0 loads=16384", true, 16384, "could not load it with 32768", true},
		{"loads=0", true, 32768, "", false}, // the first call reports it
	} {
		server := fakeollama.Start("=== model "+c.machine+"\n", "")
		s := settings.Default()
		s.Ollama.Host = server.URL
		got, err := connect(t, s).Load(t.Context(), "m", DefaultWindow, c.mayShrink)
		if server.Stop(); err != nil || got.Window != c.window || got.OnCPU != c.onCPU || !strings.Contains(got.Why, c.why) || c.why == "" && got.Why != "" {
			t.Errorf("%+v: %+v, %v", c, got, err)
		}
	}
}
