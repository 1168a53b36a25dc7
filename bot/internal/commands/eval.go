package commands

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/pullwright/pullwright/bot/internal/config"
	"github.com/pullwright/pullwright/bot/internal/models"
	"github.com/pullwright/pullwright/bot/internal/spec"
	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/proc"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/settings"
	"github.com/pullwright/pullwright/pipeline"
)

// EvalRequest is what to evaluate. Each model and each effort in Options.Set is a contender of its own.
type EvalRequest struct {
	pipeline.TaskSource
	// Agents defaults to Pullwright alone. Each KEY=VALUE of Compare adds a contender with that setting.
	Agents, Compare []string
	// Results is the folder to save in and go on from. The default is in the user's cache.
	Results string
	// List only finds the tasks.
	List bool
}

// Eval has models try changes whose answers are known. With an error, a summary has what was done by then.
func Eval(ctx context.Context, opts Options, req EvalRequest) (_ *pipeline.EvalSummary, err error) {
	if ask := opts.Confirm; ask != nil { // every task has a sandbox of its own, and one answer is for all
		var once sync.Once
		var answer bool
		opts.Confirm = func(question string) bool { once.Do(func() { answer = ask(question) }); return answer }
	}
	repo, err := openRepo(opts.Repo)
	if err == nil {
		defer repo.Close()
	} else if req.File == "" { // a file's tasks may be in any repository
		return nil, err
	}
	req.Repo = opts.Repo
	e := pipeline.Evaluation{Settings: settingsAtHead(opts.Set), Version: Version(), Emit: opts.Emit, Confirm: opts.Confirm}
	if _, err := e.Settings(repo); err != nil {
		return nil, err
	}
	if e.Folder, err = resultsFolder(repo, req); err != nil {
		return nil, err
	}
	if !req.List {
		if e.Contenders, err = contenders(ctx, repo, opts, req); err != nil {
			return nil, err
		}
	}
	return pipeline.Evaluate(ctx, e, req.TaskSource)
}

// settingsAtHead gives today's settings, as an old commit has none or outdated ones. repo may be nil.
func settingsAtHead(flags config.Overrides) func(*gitops.Repo) (settings.Settings, error) {
	return func(repo *gitops.Repo) (s settings.Settings, err error) {
		var files []config.File
		if repo != nil {
			head, _, err := repo.Resolve("")
			if err == nil {
				files, err = runConfig(repo, head)
			}
			if err != nil {
				return s, err
			}
		}
		if s, err = (&localState{}).settings(files, flags); os.Getenv("CI") == "true" && s.Sandbox.Mode == settings.Auto {
			s.Sandbox.Mode = settings.Required
		}
		return s, err
	}
}

func resultsFolder(repo *gitops.Repo, req EvalRequest) (string, error) {
	if req.Results != "" {
		return absolute(req.Results)
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("%w; name a folder with --results", err)
	}
	source := req.File
	if source == "" {
		source = cmp.Or(repo.Root(), repo.GitDir())
	}
	source, err = filepath.Abs(source)
	return filepath.Join(cache, "pullwright", "eval", fmt.Sprintf("%s-%.4x", filepath.Base(source), sha256.Sum256([]byte(source)))), err
}

// variant is a contender before its model server has been asked.
type variant struct {
	agent string
	flags config.Overrides
	// labels tell it from the other contenders of its model.
	labels []string
}

func (v variant) with(key, value, label string) variant {
	return variant{v.agent, overlay(v.flags, config.Overrides{key: {value}}), append(slices.Clone(v.labels), label)}
}

// variants lists what is compared for one model.
func variants(flags config.Overrides, req EvalRequest) (all []variant, err error) {
	agents := req.Agents
	if len(agents) == 0 {
		agents = []string{pipeline.AgentPullwright}
	}
	for _, agent := range agents {
		if !slices.Contains(pipeline.Agents(), agent) {
			return nil, usageError{fmt.Errorf("there is no agent %q: choose from %s", agent, strings.Join(pipeline.Agents(), ", "))}
		}
		if _, found := proc.Find(agent); agent == pipeline.AgentAider && !found {
			return nil, errors.New("aider is not on PATH: install it with `pip install aider-chat`")
		}
		if agent != pipeline.AgentPullwright {
			all = append(all, variant{agent, flags, []string{agent}})
			continue
		}
		efforts := []variant{{agent: agent, flags: flags}}
		if len(flags["effort"]) > 1 {
			efforts = nil
			for _, effort := range flags["effort"] {
				efforts = append(efforts, variant{agent: agent, flags: flags}.with("effort", effort, effort))
			}
		}
		for _, v := range efforts {
			all = append(all, v)
			for _, pair := range req.Compare {
				key, value, _ := strings.Cut(pair, "=")
				all = append(all, v.with(key, value, pair))
			}
		}
	}
	return all, nil
}

// contenders fails before any test has run if a setting is wrong or a model is missing.
func contenders(ctx context.Context, repo *gitops.Repo, opts Options, req EvalRequest) (all []pipeline.Contender, err error) {
	for i := range max(len(opts.Set["model"]), 1) {
		flags := opts.Set
		if names := opts.Set["model"]; len(names) > 0 {
			flags = overlay(flags, config.Overrides{"model": {names[i]}})
		}
		variants, err := variants(flags, req)
		if err != nil {
			return nil, err
		}
		for _, v := range variants {
			c, err := contender(ctx, repo, opts, v)
			if err != nil {
				return nil, err
			}
			if !slices.ContainsFunc(all, func(other pipeline.Contender) bool { return other.Name == c.Name }) {
				all = append(all, c)
			}
		}
	}
	return all, nil
}

func contender(ctx context.Context, repo *gitops.Repo, opts Options, v variant) (c pipeline.Contender, err error) {
	c = pipeline.Contender{Agent: v.agent, Settings: settingsAtHead(v.flags)}
	s, err := c.Settings(repo)
	if err != nil {
		return c, err
	}
	servers, err := models.New(s)
	if err != nil {
		return c, err
	}
	if err := servers.Ensure(ctx, opts.MayPull, opts.Emit); err != nil {
		return c, fmt.Errorf("%w\nWith --list, the tasks are found without a model", err)
	}
	if c.Name, c.Server = s.Model, servers; len(v.labels) > 0 {
		c.Name += " (" + strings.Join(v.labels, ", ") + ")"
	}
	c.Start = func(ctx context.Context, a pipeline.EvalAttempt) (rec *record.Record, err error) {
		job := pipeline.Job{
			Repo: a.Repo, Settings: a.Settings, Server: a.Server, Emit: a.Emit, Confirm: opts.Confirm,
			Private: servers.Private(), Tools: map[string]string{"pullwright": Version()},
		}
		if job.Skills, _, err = committedSkills(a.Repo, a.Base, a.Settings); err != nil {
			return nil, err
		}
		return pipeline.Start(ctx, job, pipeline.Order{Request: record.Request{Title: spec.Title(a.Request), Text: a.Request}, Base: a.Base})
	}
	return c, nil
}
