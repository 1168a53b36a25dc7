package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pullwright/pullwright/bot/internal/commands"
	"github.com/pullwright/pullwright/pipeline"
)

func (a *app) updateCommand() *cobra.Command {
	var rebuild, pr bool
	c := &cobra.Command{
		Use:   "update [RUN]",
		Short: "Bring a run's branch up to date with its base, and check it again",
		Args: func(c *cobra.Command, args []string) error {
			if pr && (rebuild || a.flags.base != "") {
				return errors.New("--pr updates onto the pull request's own base, and takes neither --base nor --rebuild")
			}
			return cobra.MaximumNArgs(1)(c, args)
		},
		RunE: func(c *cobra.Command, args []string) error {
			if pr {
				published, err := commands.UpdatePublished(c.Context(), a.options(c), first(args))
				return a.finishPublished(published, offer(err, "comment `/pullwright rebuild` on the pull request"))
			}
			result, err := commands.Update(c.Context(), a.options(c), first(args), a.flags.base, rebuild)
			return a.finish(result, offer(err, "run `"+strings.Join(append([]string{c.CommandPath()}, args...), " ")+" --rebuild` with the same flags"))
		},
	}
	c.Flags().StringVar(&a.flags.base, "base", "", "the `REF` to update onto (default: the branch that the run started from)")
	c.Flags().BoolVar(&rebuild, "rebuild", false, "after a conflict, build the request again as a new run instead of merging")
	c.Flags().BoolVar(&pr, "pr", false, "update onto the remote's base branch, and push to the pull request")
	return a.addRunFlags(a.addRepoFlags(c))
}

// offer adds the ways on to the error of a conflict.
func offer(err error, rebuild string) error {
	if refused, ok := errors.AsType[*pipeline.NotUpdated](err); ok && len(refused.Conflicts) > 0 {
		return fmt.Errorf("%w\nIt could not be resolved: %s\nTo build it again on the new base, %s.\nOr merge the base into the branch yourself, then update again",
			err, refused.Why, rebuild)
	}
	return err
}
