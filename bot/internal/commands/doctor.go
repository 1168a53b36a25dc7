package commands

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/pullwright/pullwright/bot/internal/config"
	"github.com/pullwright/pullwright/bot/internal/models"
	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/model"
	"github.com/pullwright/pullwright/internal/proc"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/settings"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/internal/toolchain"
	"github.com/pullwright/pullwright/pipeline"
)

// Diagnosis is one line of the doctor's answer. Status is "ok", "warning" or "problem"; only a problem stops a run.
type Diagnosis struct {
	Name   string `json:"name"`
	Status string `json:"status"`
	Detail string `json:"detail"`
}

type doctor struct{ found []Diagnosis }

func (d *doctor) add(name, status, format string, args ...any) {
	d.found = append(d.found, Diagnosis{name, status, fmt.Sprintf(format, args...)})
}

// Doctor looks at what a run needs, with the config as it is in the work tree, committed or not. With checks it
// runs the repository's set-up and checks in the sandbox instead of looking for a model.
func Doctor(ctx context.Context, opts Options, checks bool) []Diagnosis {
	d := &doctor{}
	repo, err := openRepo(opts.Repo)
	if err != nil {
		d.add("repository", map[bool]string{true: "problem", false: "warning"}[checks], "%v", err)
	} else {
		defer repo.Close()
		d.add("repository", "ok", "%s", cmp.Or(repo.Root(), repo.GitDir()))
	}
	s, ok := d.settings(repo, opts)
	if !checks {
		d.models(ctx, s)
	}
	if ok && !checks {
		d.forge(ctx, repo, opts)
	}
	d.toolchains(ctx, repo)
	if repo != nil && ok {
		d.sandbox(ctx, pipeline.Job{Repo: repo, Settings: s, Emit: opts.Emit}, checks)
	}
	return d.found
}

func (d *doctor) settings(repo *gitops.Repo, opts Options) (settings.Settings, bool) {
	repoFiles, err := currentConfig(repo)
	s := settings.Default()
	if err == nil {
		s, err = (&localState{}).settings(repoFiles, opts.Set)
	}
	var warnings []string
	if err == nil {
		_, warnings, err = currentSkills(repo, s)
	}
	if err != nil {
		d.add("settings", "problem", "%v", err)
		return s, false
	}
	d.add("settings", "ok", "valid; your own go in %s", config.UserFile())
	for _, warning := range warnings {
		d.add("skills", "warning", "%s", warning)
	}
	return s, true
}

func (d *doctor) models(ctx context.Context, s settings.Settings) {
	servers, err := models.New(s)
	if err != nil {
		d.add("model", "problem", "%v", err)
		return
	}
	if client := servers.Ollama; client != nil {
		version, err := client.Version(ctx)
		if err != nil {
			if _, installed := proc.Find("ollama"); !installed && errors.Is(err, model.ErrUnreachable) {
				err = fmt.Errorf("%w; %s", err, installOllama)
			}
			d.add("ollama", "problem", "%v", err)
			return
		}
		d.add("ollama", "ok", "%s at %s", version, client.Host())
	}
	profiles := map[string]model.Profile{}
	for _, name := range s.AllModels() {
		facts, err := servers.Describe(ctx, name)
		if err != nil {
			d.add("model", "problem", "%v", err)
			continue
		}
		profiles[name], _ = model.NewProfile(name, facts, s)
		d.add("model", "ok", "%s", models.ProfileText(name, facts, s))
		for _, warning := range facts.Warnings {
			d.add("model", "warning", "%s", warning)
		}
	}
	for _, role := range settings.Roles {
		if profile, found := profiles[s.ModelFor(role)]; found {
			d.add(string(role), "ok", "%s", models.RoleText(role, profile, s))
		}
	}
	if profile, found := profiles[s.Models.Escalation]; found {
		d.add("escalation", "ok", "%s", models.RoleText(settings.RoleCoder, profile, s))
	}
}

func (d *doctor) toolchains(ctx context.Context, repo *gitops.Repo) {
	for _, tool := range append([]toolchain.Tool{toolchain.Git}, pipeline.Toolchains()...) {
		version, found := tool.Version(ctx)
		switch {
		case found:
			d.add(tool.Program, "ok", "%s", version)
		case repo != nil && len(tool.Markers) > 0 && hasFile(repo, tool.Markers[0]):
			d.add(tool.Program, "problem", "not found, and this repository has %s: install it from %s", tool.Markers[0], tool.Home)
		default:
			d.add(tool.Program, "warning", "not found; needed only for %s: install it from %s", tool.For, tool.Home)
		}
	}
}

func hasFile(repo *gitops.Repo, name string) bool {
	_, err := os.Stat(filepath.Join(cmp.Or(repo.Root(), repo.GitDir()), name))
	return err == nil
}

func (d *doctor) sandbox(ctx context.Context, job pipeline.Job, checks bool) {
	base, _, err := job.Repo.Resolve("")
	var rec *record.Record
	if err == nil {
		rec, err = pipeline.Rehearse(ctx, job, base, checks)
	}
	if rec != nil {
		if box := rec.Sandbox; len(box.Gaps) == 0 {
			d.add("sandbox", "ok", "%s", box.Mechanism)
		}
		if rec.Baseline != nil {
			d.baseline(rec.Baseline)
		}
		for _, notice := range rec.Notices {
			d.add("sandbox", "warning", "%s", notice)
		}
	}
	if err != nil {
		d.add("checks", "problem", "%v", err)
	}
}

func (d *doctor) baseline(b *record.Baseline) {
	for _, c := range b.Commands {
		where := strings.TrimSuffix("`"+c.Command+"` in "+c.Project, " in .")
		switch {
		case c.NotRun != "":
			d.add(c.Kind, "warning", "%s did not run: %s", where, c.NotRun)
		case c.TimedOut:
			d.add(c.Kind, "problem", "%s timed out: raise timeouts.check", where)
		case c.ExitCode != 0:
			d.add(c.Kind, "warning", "%s exited %d", where, c.ExitCode)
		default:
			d.add(c.Kind, "ok", "%s passed in %.1fs", where, c.Seconds)
		}
	}
	switch {
	case len(b.Failing) > 0:
		d.add("baseline", "problem", "%s passed and %d failed on the last commit:\n%s", text.Count(b.Passed, "test"), len(b.Failing), b.Detail)
	case b.Passed == 0:
		d.add("baseline", "warning", "no tests ran, so runs will end untested: set `test` in %s\n%s", config.RepoFile, b.Detail)
	default:
		d.add("baseline", "ok", "%s passed on the last commit", text.Count(b.Passed, "test"))
	}
}
