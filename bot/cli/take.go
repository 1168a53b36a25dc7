package cli

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/pullwright/pullwright/bot/internal/commands"
	"github.com/pullwright/pullwright/bot/internal/term"
)

func (a *app) diffCommand() *cobra.Command {
	return a.addRepoFlags(&cobra.Command{
		Use: "diff [RUN]", Short: "Show a run's net change", Args: cobra.MaximumNArgs(1),
		RunE: func(c *cobra.Command, args []string) error {
			patch, err := commands.Diff(a.options(c), first(args))
			if a.screen.Close(); err != nil {
				return err
			}
			if a.flags.json {
				return printJSON(patch)
			}
			return term.Patch(os.Stdout, patch.Patch)
		},
	})
}

func (a *app) applyCommand() *cobra.Command {
	return a.addRepoFlags(&cobra.Command{
		Use: "apply [RUN]", Short: "Merge a run's change into your files, uncommitted", Args: cobra.MaximumNArgs(1),
		Long: "Merge a run's change into your files, and keep your own edits. Nothing is staged or committed.\n" +
			"On a conflict no file is changed.",
		RunE: func(c *cobra.Command, args []string) error {
			applied, err := commands.Apply(c.Context(), a.options(c), first(args))
			if a.screen.Close(); err != nil {
				return err
			}
			if len(applied.Conflicts) > 0 {
				a.exit = exitError
				a.screen.Error(term.Conflicts(applied, a.flags.repo))
			} else {
				term.Applied(a.prose(), applied)
			}
			if a.flags.json {
				return printJSON(applied)
			}
			return nil
		},
	})
}
