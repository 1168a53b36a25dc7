package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mitchellh/go-wordwrap"

	"github.com/pullwright/pullwright/bot/internal/commands"
	"github.com/pullwright/pullwright/internal/event"
	"github.com/pullwright/pullwright/internal/text"
)

const (
	tokenChoice = "With the job's own token, CI on Pullwright's pull requests waits for a person to start it. " +
		"With a GitHub App's token it starts by itself, and runs generated code with its secrets before anyone has read it."
	appWarning = "Warning: CI will run generated code with its secrets before anyone has read it. Keep secrets out of the " +
		"workflows that run on a pull request or on a push to pullwright/ branches. An App's token lasts one hour, " +
		"so a longer run ends early, and `/pullwright retry` continues it."
)

func (a *app) initCommand() *cobra.Command {
	var (
		request commands.InitRequest
		useApp  bool
	)
	c := &cobra.Command{
		Use: "init --action OWNER/REPO@SHA", Short: "Write a GitHub workflow, a config file and an issue form", Args: cobra.NoArgs,
		Example: `  pullwright init --action ./tools/pullwright
  pullwright init --action "acme/pullwright@$(git -C ../pullwright rev-parse HEAD)" --runs-on self-hosted,linux`,
		RunE: func(c *cobra.Command, _ []string) error {
			request.UseApp = func() (bool, error) {
				if c.Flags().Changed("app") || !a.screen.CanAsk() {
					return useApp, nil
				}
				a.screen.Show(event.Notice{Text: tokenChoice})
				// The App needs a no and then a yes, so neither Enter nor the end of input chooses it.
				useApp = !a.screen.Confirm(c.Context(), "Keep the job's own token?") && a.screen.Confirm(c.Context(), "Use a GitHub App's token, with that risk?")
				return useApp, c.Context().Err()
			}
			result, err := commands.Init(a.flags.repo, request)
			if err != nil {
				return err
			}
			a.screen.Close()
			printInit(result, request)
			return nil
		},
	}
	c.Flags().StringVar(&a.flags.repo, "repo", ".", "the repository's `PATH`")
	c.Flags().StringVar(&request.Action, "action", "", "your copy of the Action, as `OWNER/REPO@SHA` or ./PATH")
	c.Flags().StringSliceVar(&request.RunsOn, "runs-on", []string{"ubuntu-latest"}, "the runner's `LABELS`, separated by commas")
	c.Flags().BoolVar(&useApp, "app", false, "use a GitHub App's token: CI then starts by itself, and runs generated code with its secrets")
	c.Flags().BoolVar(&request.Force, "force", false, "replace all three files if they exist, your .pullwright.yml included")
	return c
}

func printInit(r *commands.InitResult, request commands.InitRequest) {
	for _, path := range r.Written {
		fmt.Println("Wrote", path)
	}
	for _, path := range r.Kept {
		fmt.Println("Kept ", path)
	}
	if len(r.Kept) > 0 {
		fmt.Println("To get a new copy of a file that was kept, delete it. --force replaces all three.")
	}
	if !r.NewWorkflow {
		return
	}
	fmt.Println()
	printWrapped("Toolchains: ", cmp.Or(strings.Join(r.Toolchains, ", "), "none found in the committed files. Add the steps that your tests need."))
	printWrapped("CI to follow: ", cmp.Or(strings.Join(r.CI, ", "), "none found in the committed files."))
	for _, sentence := range r.Skipped {
		printWrapped("Left out: ", sentence)
	}
	fmt.Println("\nNext:")
	for i, step := range nextSteps(r, request) {
		printWrapped(fmt.Sprintf("  %d. ", i+1), step)
	}
	fmt.Println()
	if r.App {
		printWrapped("", appWarning)
	} else {
		printWrapped("", tokenChoice+" To choose that, delete the workflow and run this again with --app.")
	}
	if slices.Contains(request.RunsOn, "self-hosted") {
		fmt.Println()
		printWrapped("", "Warning: anyone who can comment can start a job on your runner, though only a writer can start a run. "+
			"Use a runner that you can throw away.")
	}
}

func nextSteps(r *commands.InitResult, request commands.InitRequest) []string {
	steps := []string{`In Settings > Actions > General, turn on "Allow GitHub Actions to create and approve pull requests".`}
	if r.App {
		steps = []string{
			"Create a GitHub App that may write contents, issues and pull requests, and read actions. Install it on this repository.",
			"In Settings > Secrets and variables > Actions, add the variable PULLWRIGHT_APP_CLIENT_ID and the secret PULLWRIGHT_APP_PRIVATE_KEY.",
		}
	}
	if !strings.HasPrefix(request.Action, ".") {
		steps = append(steps, "If your copy of the Action is private, share it under Access in its own Settings > Actions > General.")
	}
	return append(steps,
		"Read the workflow's install steps, then commit the files to the default branch.",
		"Run the workflow once from the Actions tab with no spec. That fills the caches, which jobs from issues and comments may only read.",
		"Create the label `pullwright`, and add it to an issue.")
}

func printWrapped(prefix, paragraph string) {
	const width = 100
	wrapped := wordwrap.WrapString(text.Clean(paragraph), uint(width-len(prefix)))
	fmt.Println(prefix + strings.ReplaceAll(wrapped, "\n", "\n"+strings.Repeat(" ", len(prefix))))
}
