package web

import (
	"crypto/sha256"
	"fmt"
	"html/template"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/text"
)

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"ago": ago, "clock": clock, "count": text.Count, "figure": figure, "short": record.Short, "tone": tone, "words": words,
		"link": link, "diff": parseDiff, "join": strings.Join, "percent": percent,
		"since": func(t time.Time) string { return clock(time.Since(t).Seconds()) },
		"utc":   func(t time.Time) string { return t.UTC().Format("2006-01-02 15:04 UTC") },
	}).ParseFS(files, "templates/*.html"))
})

func execute(name string, data any) (string, error) {
	var out strings.Builder
	err := templates().ExecuteTemplate(&out, name, data)
	return out.String(), err
}

// render sends a view, unless the browser has it.
func render(w http.ResponseWriter, r *http.Request, name string, data any) {
	view, err := execute(name, data)
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	if w.Header().Get("ETag") == "" && unchanged(w, r, view) {
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_, _ = io.WriteString(w, visible(view))
}

// fail shows an error in a view's place.
func fail(w http.ResponseWriter, status int, err error) {
	view, _ := execute("failure", err.Error()) // it prints one string
	w.Header().Del("ETag")
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, visible(view))
}

// unchanged names the view by what it is made of, and answers if the browser has that one.
func unchanged(w http.ResponseWriter, r *http.Request, madeOf string) bool {
	tag := fmt.Sprintf(`"%x"`, sha256.Sum256([]byte(madeOf)))
	w.Header().Set("ETag", tag)
	if !strings.HasSuffix(r.Header.Get("If-None-Match"), tag) { // a proxy may put W/ in front
		return false
	}
	w.WriteHeader(http.StatusNotModified)
	return true
}

// visible spells out the characters that hide or reorder text. A reviewer must see that a diff has them.
func visible(s string) string {
	var out strings.Builder
	for _, r := range strings.ReplaceAll(s, "\r\n", "\n") {
		switch {
		case r == '\r':
			out.WriteRune('␍')
		case r != '\n' && r != '\t' && unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r):
			fmt.Fprintf(&out, "⟨%U⟩", r)
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

// link is the address of a view. Pairs are the keys and values of its query; empty values are left out.
func link(view string, pairs ...string) template.URL {
	query := url.Values{}
	for i := 0; i+1 < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			query.Set(pairs[i], pairs[i+1])
		}
	}
	return template.URL(strings.TrimSuffix("#"+view+"?"+query.Encode(), "?"))
}

// tone is the colour of an outcome, a verdict, or the state of a task, a check, a job or the breaker.
func tone(state any) string {
	switch strings.ToLower(words(state)) {
	case "passed", "unchanged", "closed", "ok":
		return "good"
	case "failed", "incomplete", "error", "stopped by an error", "quarantined", "not published":
		return "bad"
	case "running", "publishing":
		return "busy"
	case "planned":
		return "plan"
	case "passed, untested", "passed, unproven", "untested", "unproven", "needs input", "retrying", "tripped", "recovered", "disputed", "deferred", "refused", "stopped":
		return "warn"
	default:
		return "idle"
	}
}

func words(id any) string { return strings.ReplaceAll(fmt.Sprint(id), "_", " ") }

func clock(seconds float64) string {
	switch s := int(max(seconds, 0) + 0.5); {
	case s < 60:
		return fmt.Sprintf("%ds", s)
	case s < 3600:
		return fmt.Sprintf("%dm %02ds", s/60, s%60)
	default:
		return fmt.Sprintf("%dh %02dm", s/3600, s/60%60)
	}
}

func ago(t time.Time) string {
	switch d := time.Since(t); {
	case d < time.Minute:
		return "just now"
	case d < time.Hour:
		return fmt.Sprintf("%d min ago", d/time.Minute)
	case d < 48*time.Hour:
		return text.Count(int(d/time.Hour), "hour") + " ago"
	default:
		return t.UTC().Format("2 Jan 2006")
	}
}

func figure(n int) string {
	switch {
	case n < 10_000:
		return fmt.Sprint(n)
	case n < 999_500:
		return fmt.Sprintf("%.0fk", float64(n)/1e3)
	default:
		return fmt.Sprintf("%.1fM", float64(n)/1e6)
	}
}

func percent(part, whole int) float64 {
	return float64(part*10_000/max(whole, 1)) / 100
}
