package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/pullwright/pullwright/bot/internal/commands"
)

type flags struct {
	repo, message, base, branch string
	json, pull, dirty           bool
}

// settingFlags are short for --set KEY=VALUE.
var settingFlags = []struct{ name, key, usage string }{
	{"model", "model", "the model's `NAME` in Ollama, or openai:NAME for another server (default qwen3.5:9b)"},
	{"escalation-model", "models.escalation", "a stronger model, by `NAME`, for when the first one is stuck"},
	{"test", "test", "a shell `CMD` that runs the tests (default: the repository's own tests)"},
	{"skills", "skills", "a `DIR` of more skills (repeatable)"},
	{"effort", "effort", "how hard to try, as a `LEVEL`: quick, standard or thorough (default standard)"},
	{"write-tests", "write_tests", "`WHEN` to write a failing test first: auto, always or never (default auto)"},
	{"sandbox", "sandbox.mode", "the sandbox `MODE`: auto, required or off (default auto)"},
	{"allow-read", "sandbox.read", "let checks read a `PATH` (repeatable)"},
	{"allow-env", "sandbox.env", "let checks see the variable `NAME` (repeatable)"},
	{"allow-service", "sandbox.services", "let checks reach `HOST:PORT` (repeatable)"},
}

func (a *app) addRepoFlags(c *cobra.Command) *cobra.Command {
	c.Flags().StringVar(&a.flags.repo, "repo", ".", "the repository's `PATH`")
	c.Flags().BoolVar(&a.flags.json, "json", false, "print JSON")
	return c
}

func (a *app) addRequestFlags(c *cobra.Command) *cobra.Command {
	c.Flags().StringVarP(&a.flags.message, "message", "m", "", "the request as `TEXT`, or an addition to the spec")
	c.Flags().StringVar(&a.flags.base, "base", "", "the `REF` to start from (default HEAD)")
	c.Args = func(c *cobra.Command, args []string) error {
		if len(args) == 0 && !c.Flags().Changed("message") {
			return errors.New("no request: name a spec file, pass - to read standard input, or use -m TEXT")
		}
		return cobra.MaximumNArgs(1)(c, args)
	}
	return a.addRepoFlags(c)
}

func addSettingFlags(c *cobra.Command) *cobra.Command {
	for _, f := range settingFlags {
		c.Flags().StringArray(f.name, nil, f.usage)
	}
	c.Flags().StringArray("set", nil, "any setting, as `KEY=VALUE`, such as models.critic=NAME (repeatable)")
	return c
}

func (a *app) addRunFlags(c *cobra.Command) *cobra.Command {
	c.Flags().Bool("approve", false, "stop after planning, to accept or amend the plan")
	c.Flags().BoolVar(&a.flags.pull, "pull", false, "download a missing model without asking")
	return addSettingFlags(c)
}

func (a *app) request(args []string) commands.Request {
	return commands.Request{Spec: first(args), Message: a.flags.message, Stdin: os.Stdin, Base: a.flags.base, Branch: a.flags.branch, Dirty: a.flags.dirty}
}

func (a *app) options(c *cobra.Command) commands.Options {
	opts := commands.Options{Repo: a.flags.repo, Set: overrides(c.Flags()), Emit: a.screen.Show}
	if a.screen.CanAsk() {
		opts.Approve = a.screen.Approve
		opts.Confirm = func(question string) bool { return a.screen.ConfirmLoss(c.Context(), question) }
	}
	opts.MayPull = func(ctx context.Context, model string) bool {
		if a.screen.CanAsk() && !a.flags.pull {
			return a.screen.Confirm(ctx, fmt.Sprintf("The model %s is not installed. Download it now?", model))
		}
		return a.flags.pull || c.Name() == "demo"
	}
	return opts
}

func overrides(given *pflag.FlagSet) map[string][]string {
	set := map[string][]string{}
	values := func(name string) []string {
		if !given.Changed(name) {
			return nil
		}
		return given.Lookup(name).Value.(pflag.SliceValue).GetSlice()
	}
	for _, pair := range values("set") {
		key, value, _ := strings.Cut(pair, "=")
		set[key] = append(set[key], value)
	}
	for _, f := range settingFlags {
		if given.Changed(f.name) {
			set[f.key] = append(set[f.key], values(f.name)...)
		}
	}
	if given.Changed("approve") {
		set["approve"] = []string{given.Lookup("approve").Value.String()}
	}
	return set
}

func first(args []string) string {
	if len(args) == 0 {
		return ""
	}
	return args[0]
}
