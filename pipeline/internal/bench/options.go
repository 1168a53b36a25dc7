package main

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/ollama/ollama/envconfig"
	"github.com/spf13/pflag"

	"github.com/pullwright/pullwright/pipeline/internal/bench/agent"
	"github.com/pullwright/pullwright/pipeline/internal/bench/result"
	"github.com/pullwright/pullwright/pipeline/internal/bench/task"
)

var (
	efforts    = []string{"quick", "standard", "thorough"}
	agentNames = append(slices.Clone(efforts), result.Aider, result.Bare, result.Redrawn)
	labelForm  = regexp.MustCompile(`^[a-z0-9_-]*$`)
)

type options struct {
	result.Setup
	tasks, mode, part, results, server   string
	pullwright, aider, label, budgetFrom string
	agents, sets, only                   []string
	count, jobs, ahead                   int
	timeLimit, testLimit                 time.Duration
	style                                agent.Style
	table, check                         bool
}

func parse(args []string, stderr io.Writer) (o options, err error) {
	flags := pflag.NewFlagSet("bench", pflag.ContinueOnError)
	flags.SetOutput(stderr)
	flags.SortFlags = false
	flags.StringVar(&o.tasks, "tasks", "", "a HumanEvalPack `FILE`, a folder of .txtar tasks, or \"project\" for the ten built in")
	flags.StringVar(&o.mode, "mode", task.Write, "the `MODE` for HumanEvalPack: write or fix")
	flags.StringVar(&o.part, "part", task.All, "the `PART` of HumanEvalPack: held-out, tuning or all")
	flags.IntVar(&o.count, "count", 0, "only the first `N` tasks")
	flags.StringSliceVar(&o.only, "only", nil, "only the tasks with these `IDS`")
	flags.StringVar(&o.Model, "model", "", "the model's `NAME` in Ollama")
	flags.StringVar(&o.server, "server", "", "Ollama's `ADDRESS` (default OLLAMA_HOST, else 127.0.0.1:11434)")
	flags.StringSliceVar(&o.agents, "agents", []string{"quick", result.Bare, result.Redrawn}, "the `AGENTS`, of "+strings.Join(agentNames, ", "))
	flags.StringVar(&o.results, "results", "", "the `FOLDER` to save in and continue from")
	flags.StringVar(&o.pullwright, "pullwright", "pullwright", "the `PROGRAM` to run as Pullwright")
	flags.StringArrayVar(&o.sets, "set", nil, "a setting for Pullwright, as `KEY=VALUE` (repeatable)")
	flags.StringVar(&o.label, "label", "", "save Pullwright's results as EFFORT-`LABEL`, beside those of another build or setting")
	flags.StringVar(&o.aider, "aider", "aider", "the `PROGRAM` to run as aider")
	flags.StringVar(&o.budgetFrom, "budget-from", "", "the `AGENT` whose tokens redrawn may spend (default quick, with any label)")
	flags.IntVar(&o.ahead, "draw-ahead", 0, "let redrawn draw up to `TOKENS` now, for a budget that is known later")
	flags.BoolVar(&o.style.Anew, "anew", false, "in fix mode, hide the buggy body and the test from bare and redrawn")
	flags.BoolVar(&o.style.Unbegun, "unbegun", false, "do not begin the reply for bare and redrawn, for a model that cannot continue one")
	flags.IntVar(&o.Context, "context", 8192, "the context size in `TOKENS`")
	flags.IntVar(&o.Reply, "reply", 1024, "the longest reply in `TOKENS`")
	flags.DurationVar(&o.timeLimit, "time-limit", 30*time.Minute, "the `TIME` for one agent on one task")
	flags.DurationVar(&o.testLimit, "test-limit", 20*time.Second, "the `TIME` for one run of the tests")
	flags.IntVar(&o.jobs, "jobs", 1, "work on `N` tasks side by side")
	flags.BoolVar(&o.table, "table", false, "only print the table of --results")
	flags.BoolVar(&o.check, "check", false, "only check that each task's reference passes and its start fails")
	if err := flags.Parse(args); err != nil {
		return o, err
	}
	if flags.NArg() > 0 {
		return o, fmt.Errorf("unexpected argument %q: see --help", flags.Arg(0))
	}
	if o.budgetFrom == "" {
		o.budgetFrom = result.Named("quick", o.label)
	}
	return o, o.validate()
}

func (o options) validate() error {
	for _, name := range o.agents {
		if !slices.Contains(agentNames, name) {
			return fmt.Errorf("there is no agent %q: choose from %s", name, strings.Join(agentNames, ", "))
		}
	}
	for _, rule := range []struct {
		broken  bool
		message string
	}{
		{o.table && o.check, "give --table or --check, not both"},
		{o.tasks == "" && !o.table, "name the tasks with --tasks; see --help"},
		{o.results == "" && !o.check, "name a folder with --results"},
		{o.Model == "" && !o.table && !o.check, "name a model with --model"},
		{len(o.agents) == 0, "name at least one agent in --agents"},
		{o.mode != task.Write && o.mode != task.Fix, "--mode is write or fix"},
		{!slices.Contains([]string{task.HeldOut, task.Tuning, task.All}, o.part), "--part is held-out, tuning or all"},
		{o.style.Anew && o.mode != task.Fix, "--anew needs --mode fix"},
		{!labelForm.MatchString(o.label + o.budgetFrom), "--label and --budget-from take small letters, digits, - and _"},
		{o.count < 0 || o.ahead < 0, "--count and --draw-ahead cannot be negative"},
		{min(o.jobs, o.Context, o.Reply) < 1 || min(o.timeLimit, o.testLimit) <= 0, "--jobs, --context, --reply and the limits must be above 0"},
	} {
		if rule.broken {
			return errors.New(rule.message)
		}
	}
	return nil
}

func (o options) address() (*url.URL, error) {
	if o.server == "" {
		return envconfig.Host(), nil
	}
	server := o.server
	if !strings.Contains(server, "://") {
		if _, _, err := net.SplitHostPort(server); err != nil {
			server += ":11434"
		}
		server = "http://" + server
	}
	address, err := url.Parse(server)
	if err != nil || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, errors.New("--server is not an address: write it as HOST:PORT or https://HOST")
	}
	return address, nil
}
