package run

import (
	"cmp"
	"maps"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/pullwright/pullwright/internal/secret"
	"github.com/pullwright/pullwright/internal/settings"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/sandbox"
)

// minPrivate keeps values such as "1" or "/" from being replaced wherever they occur.
const minPrivate = 5

// hidden is what a record may not hold, since it gets pushed: this machine's hosts and paths, and secrets.
type hidden struct {
	mu      sync.RWMutex
	names   map[string]string
	secrets secret.Masker
}

func (r *Run) hiding() *hidden {
	if r.hidden == nil {
		r.hidden = &hidden{names: map[string]string{}}
	}
	return r.hidden
}

// Hide makes Scrub replace a host or a path.
func (r *Run) Hide(value, with string) {
	h := r.hiding()
	h.mu.Lock()
	defer h.mu.Unlock()
	if len(value) >= minPrivate {
		h.names[value] = with
	}
}

// HidePrivate makes Scrub replace the user's paths, these hosts, and every secret that a check could print: granted
// variables, what the user's own commands hold, and tokens in the addresses of registries. Call it before the run begins.
func (r *Run) HidePrivate(hosts []string) {
	if home, err := os.UserHomeDir(); err == nil {
		r.Hide(home+string(filepath.Separator), "~/")
	}
	if account, err := user.Current(); err == nil { // HOME may point elsewhere
		r.Hide(account.HomeDir+string(filepath.Separator), "~/")
	}
	r.Hide(r.Repo.GitDir(), ".git")
	r.Hide(r.Repo.Root(), "<repository>")
	for _, host := range slices.Concat(hosts, r.Settings.Sandbox.Services) {
		r.Hide(host, "<host>")
	}
	secrets := &r.hiding().secrets
	for _, name := range r.Settings.Sandbox.Env {
		secrets.Add(os.Getenv(name), "$"+name)
	}
	for _, address := range sandbox.Registries() {
		secrets.AddURL(address, "<secret>")
	}
	committed := strings.Join(r.committedConfigs(), "\n")
	s := r.Settings
	eachCommand(&s, func(command string) string {
		secrets.AddCommand(command, func(value string) bool {
			_, isFile := r.Base.Stat(value)
			return isFile || strings.Contains(committed, value)
		})
		return command
	})
}

// committedConfigs returns the text of the base's config files. What they say is no secret of this machine.
func (r *Run) committedConfigs() (texts []string) {
	for _, name := range settings.RepoFiles {
		data, _ := r.Base.Read(name) // most repositories have at most one
		decoded, _ := text.Decode(data)
		texts = append(texts, decoded)
	}
	return texts
}

// eachCommand replaces the shell commands in s, which then shares none with the settings that it was copied from.
func eachCommand(s *settings.Settings, replace func(string) string) {
	s.Test, s.Lint, s.Setup = replace(s.Test), replace(s.Lint), replace(s.Setup)
	s.Projects, s.Fix = slices.Clone(s.Projects), slices.Clone(s.Fix)
	for i, p := range s.Projects {
		s.Projects[i].Test, s.Projects[i].Lint = replace(p.Test), replace(p.Lint)
	}
	for i, fix := range s.Fix {
		s.Fix[i].Run = replace(fix.Run)
	}
}

// RecordedSettings are today's settings as the record keeps them.
func (r *Run) RecordedSettings() settings.Settings {
	s := r.Settings
	eachCommand(&s, r.Scrub)
	s.Protected = slices.Clone(s.Protected)
	for i, pattern := range s.Protected {
		s.Protected[i] = r.Scrub(pattern)
	}
	return s
}

// Scrub makes a program's output or an error fit for the record.
func (r *Run) Scrub(s string) string {
	s = text.Clean(s) // first, as a colour code may lie inside a secret
	h := r.hidden
	if h == nil {
		return s
	}
	h.mu.RLock()
	defer h.mu.RUnlock()
	s = h.secrets.Mask(s)
	longestFirst := func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) }
	for _, value := range slices.SortedFunc(maps.Keys(h.names), longestFirst) {
		s = strings.ReplaceAll(s, value, h.names[value])
	}
	return s
}

// WithoutSecrets returns an error that keeps its paths, for the terminal, and that may still end up in a comment or a job's log.
func (r *Run) WithoutSecrets(err error) error {
	if err == nil || r.hidden == nil {
		return err
	}
	return maskedError{r.hidden.secrets.Mask(err.Error()), err}
}

type maskedError struct {
	message string
	cause   error
}

func (e maskedError) Error() string { return e.message }
func (e maskedError) Unwrap() error { return e.cause }
