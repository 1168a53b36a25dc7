package ollama

import "testing"

func TestParseHost(t *testing.T) {
	t.Setenv("OLLAMA_HOST", "0.0.0.0")
	for host, want := range map[string]string{
		"": "http://127.0.0.1:11434", "box": "http://box:11434", "box:1": "http://box:1", "https://box/llm": "https://box/llm", "[::1]": "http://[::1]:11434",
	} {
		if got, err := parseHost(host); err != nil || got.String() != want {
			t.Errorf("%q: %v, %v", host, got, err)
		}
	}
	if _, err := parseHost("ftp://box"); err == nil {
		t.Error("ftp was accepted")
	}
}
