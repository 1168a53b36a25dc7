package meter

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

// before starts a proxy in front of handler.
func before(t *testing.T, handler http.HandlerFunc) rig {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return inFrontOf(t, t.TempDir(), server.URL)
}

func TestALongDescriptionArrivesWhole(t *testing.T) {
	const question = `{"model":"m"}`
	licence := strings.Repeat("l", 200_000)
	r := before(t, func(w http.ResponseWriter, r *http.Request) {
		asked, _ := io.ReadAll(r.Body)
		_, _ = io.WriteString(w, string(asked)+licence)
	})
	for i := range 300 {
		var got []byte
		status := r.post("/api/show", question, func(reply io.Reader) { got, _ = io.ReadAll(reply) })
		if status != http.StatusOK || string(got) != question+licence {
			t.Fatalf("lookup %d: status %d, %d bytes", i+1, status, len(got))
		}
	}
}

func TestADescriptionThatEndsEarlyIsTheServersFault(t *testing.T) {
	r := before(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "20000")
		_, _ = io.WriteString(w, strings.Repeat("l", 10_000))
	})
	if status := r.post("/api/show", "{}", all); status != http.StatusBadGateway || len(r.failures) != 1 {
		t.Errorf("status %d, %d failures", status, len(r.failures))
	}
}

func TestAnUnknownModelIsNoFaultOfTheServer(t *testing.T) {
	r := before(t, http.NotFound)
	if status := r.post("/api/show", "{}", all); status != http.StatusNotFound || len(r.failures) != 0 {
		t.Errorf("status %d, %d failures", status, len(r.failures))
	}
}
