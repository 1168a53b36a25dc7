package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/pullwright/pullwright/bot/internal/commands"
	"github.com/pullwright/pullwright/internal/text"
)

// addForgeFlags is called last for run, plan and resume, so it may wrap c.Args and c.RunE.
func (a *app) addForgeFlags(c *cobra.Command) *cobra.Command {
	var issue string
	var pr bool
	if c.Name() != "plan" {
		c.Flags().BoolVar(&pr, "pr", false, "push the run, and open a pull request on the forge")
	}
	if c.Name() != "resume" {
		c.Flags().StringVar(&issue, "issue", "", "take the request from the issue `OWNER/REPO#N`")
	}
	checkArgs, runLocally := c.Args, c.RunE
	c.Args = func(c *cobra.Command, args []string) error {
		switch {
		case issue == "":
			return checkArgs(c, args)
		case len(args) > 0:
			return errors.New("there is an issue and a spec: name one of them, and add to it with -m")
		}
		return nil
	}
	c.RunE = func(c *cobra.Command, args []string) error {
		switch {
		case !pr:
			return runLocally(c, args)
		case c.Name() == "resume":
			return a.finishPublished(commands.ResumePublished(c.Context(), a.options(c), first(args), a.flags.message))
		}
		return a.finishPublished(commands.Publish(c.Context(), a.options(c), a.request(args), issue))
	}
	return c
}

func (a *app) startRun(c *cobra.Command, request commands.Request) (*commands.Result, error) {
	if issue, _ := c.Flags().GetString("issue"); issue != "" { // addForgeFlags has defined it
		return commands.RunIssue(c.Context(), a.options(c), request, issue)
	}
	return commands.Run(c.Context(), a.options(c), request)
}

// finishPublished is finish, with the pull request's address or the way to one as the last line.
func (a *app) finishPublished(p *commands.Published, err error) error {
	if p == nil {
		return a.finish(nil, err)
	}
	printErr := a.finish(&p.Result, err)
	if err != nil || !p.Record.Finished() {
		a.offerPull(p.Record.RunID)
	} else if p.PullURL != "" {
		fmt.Fprintln(a.prose(), "Pull request:", text.Line(p.PullURL, 500))
	}
	return printErr
}

func (a *app) offerPull(id string) {
	fmt.Fprintf(a.prose(), "To go on to the pull request, add --pr: pullwright resume %s --pr\n", id)
}
