package cli

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/pullwright/pullwright/bot/internal/commands"
	"github.com/pullwright/pullwright/bot/internal/term"
)

func (a *app) runCommand() *cobra.Command {
	return a.startCommand(&cobra.Command{
		Use:   "run [SPEC | -]",
		Short: "Plan and build a request on a new branch",
		Example: `  pullwright run spec.md
  pullwright run -m "Add a slugify function to text.py" --test "python3 -m pytest"`,
	}, false)
}

func (a *app) planCommand() *cobra.Command {
	return a.startCommand(&cobra.Command{Use: "plan [SPEC | -]", Short: "Refine and plan a request, and build nothing"}, true)
}

func (a *app) startCommand(c *cobra.Command, planOnly bool) *cobra.Command {
	c.Flags().StringVar(&a.flags.branch, "branch", "", "the new branch's `NAME` (default pullwright/<title>)")
	c.Flags().BoolVar(&a.flags.dirty, "dirty", false, "start from your files as they are, uncommitted work included")
	c.RunE = func(c *cobra.Command, args []string) error {
		request := a.request(args)
		request.PlanOnly = planOnly
		return a.finish(a.startRun(c, request))
	}
	return a.addForgeFlags(a.addRunFlags(a.addRequestFlags(c)))
}

func (a *app) resumeCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "resume [RUN]",
		Short: "Continue a run that was stopped, accept its plan, or answer its questions",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(c *cobra.Command, args []string) error {
			return a.finish(commands.Resume(c.Context(), a.options(c), first(args), a.flags.message))
		},
	}
	c.Flags().StringVarP(&a.flags.message, "message", "m", "", "your answer to its questions, or an amendment to its plan, as `TEXT`")
	return a.addForgeFlags(a.addRunFlags(a.addRepoFlags(c)))
}

func (a *app) reviseCommand() *cobra.Command {
	c := &cobra.Command{
		Use:     "revise [RUN] -m TEXT",
		Short:   "Ask a passed or failed run for more, on top of its branch",
		Example: `  pullwright revise -m "Return an empty string for None"`,
		Args:    cobra.MaximumNArgs(1),
		RunE: func(c *cobra.Command, args []string) error {
			result, err := commands.Revise(c.Context(), a.options(c), first(args), a.flags.message)
			err = a.finish(result, err)
			if result != nil && result.Record.Forge != nil {
				a.offerPull(result.Record.RunID)
			}
			return err
		},
	}
	c.Flags().StringVarP(&a.flags.message, "message", "m", "", "what to change, as `TEXT`")
	c.Flags().BoolVar(&a.flags.pull, "pull", false, "download a missing model without asking")
	return addSettingFlags(a.addRepoFlags(c))
}

func (a *app) demoCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "demo [DIR]",
		Short: "Make a small repository with a bug, and do a real run on it",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(c *cobra.Command, args []string) error {
			opts := a.options(c)
			opts.Repo = first(args)
			result, dir, err := commands.Demo(c.Context(), opts)
			a.flags.repo = dir
			return a.finish(result, err)
		},
	}
	c.Flags().BoolVar(&a.flags.json, "json", false, "print JSON")
	return a.addRunFlags(c)
}

// finish prints a run's result, and sets the exit code from its outcome.
func (a *app) finish(result *commands.Result, err error) error {
	a.screen.Close()
	if result == nil {
		return err
	}
	a.exit = exitCodes[result.Record.Outcome]
	if err != nil {
		a.screen.Error(err.Error())
		a.exit = max(a.exit, exitError)
	}
	term.Ending(a.prose(), result.Record, result.ReportPath, a.flags.repo)
	if a.flags.json {
		return printJSON(result.Record)
	}
	return nil
}

// prose is where a result goes that is for people: stdout, unless JSON has that.
func (a *app) prose() *os.File {
	if a.flags.json {
		return os.Stderr
	}
	return os.Stdout
}
