package cli

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/pullwright/pullwright/bot/internal/commands"
	"github.com/pullwright/pullwright/internal/text"
)

func (a *app) actionCommand() *cobra.Command {
	var action commands.Action
	var check bool
	c := &cobra.Command{Use: "action", Short: "Handle the event of this GitHub Actions job", Args: cobra.NoArgs}
	c.Flags().StringVar(&a.flags.repo, "repo", ".", "the repository's `PATH`")
	c.Flags().StringVar(&action.Label, "label", commands.DefaultLabel, "the `NAME` of the label that starts a run")
	c.Flags().StringVar(&action.Spec, "spec", "", "for workflow_dispatch, the spec's `FILE` in the repository")
	c.Flags().DurationVar(&action.Poll, "poll", commands.DefaultPoll, "how often a run looks for a stop, as a `DURATION`")
	c.Flags().DurationVar(&action.StopAfter, "stop-after", commands.DefaultStopAfter, "stop and save after this `DURATION`, before the job's time limit")
	c.Flags().BoolVar(&check, "check", false, "change nothing, and only set the output work to whether a model is needed")
	c.Run = func(c *cobra.Command, _ []string) {
		// The runner obeys commands anywhere in a log, and issues and models write much of this one. All of it
		// goes to stderr, because the runner keeps no order between the two streams.
		resume := rand.Text()
		fmt.Fprintln(os.Stderr, "::stop-commands::"+resume)
		defer fmt.Fprintln(os.Stderr, "::"+resume+"::")
		handle := a.handleEvent
		if check {
			handle = checkEvent
		}
		err := handle(c.Context(), action, a.options(c))
		a.screen.Close()
		switch {
		case err == nil:
			return
		case c.Context().Err() != nil:
			a.exit = exitInterrupted
		case errors.Is(err, commands.ErrUsage):
			a.exit = exitUsage
		default:
			a.exit = exitError
		}
		a.screen.Error(err.Error())
	}
	return a.addRunFlags(c)
}

func checkEvent(ctx context.Context, action commands.Action, opts commands.Options) error {
	work, err := action.NeedsModel(ctx, opts)
	if err != nil {
		return err
	}
	fmt.Fprintln(os.Stderr, "A model is needed:", work)
	return appendTo("GITHUB_OUTPUT", fmt.Sprintf("work=%t\n", work))
}

func (a *app) handleEvent(ctx context.Context, action commands.Action, opts commands.Options) error {
	p, err := action.Handle(ctx, opts)
	a.screen.Close()
	if p == nil && err == nil {
		fmt.Fprintln(os.Stderr, "There was no run to advance.")
		return appendTo("GITHUB_OUTPUT", "outcome=\n")
	}
	if p == nil {
		return errors.Join(err, appendTo("GITHUB_OUTPUT", "outcome=error\n"))
	}
	outcome := string(p.Record.Outcome)
	if a.exit = exitCodes[p.Record.Outcome]; err != nil {
		outcome = "error"
	}
	headline, detail := p.Record.Summary()
	fmt.Fprintln(os.Stderr, text.Line(headline+". "+detail+" "+p.PullURL, 2000))
	outputs := ""
	for _, output := range [][2]string{{"outcome", outcome}, {"verdict", string(p.Record.Verdict)}, {"branch", p.Branch}, {"pull-request-url", p.PullURL}, {"report-path", p.ReportPath}} {
		outputs += output[0] + "=" + text.Line(output[1], 4096) + "\n"
	}
	return errors.Join(err, appendTo("GITHUB_OUTPUT", outputs), appendTo("GITHUB_STEP_SUMMARY", p.Summary()+"\n"))
}

// appendTo adds to the file that a variable of the runner names, if it is set.
func appendTo(variable, content string) error {
	path := os.Getenv(variable)
	if path == "" {
		return nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return fmt.Errorf("cannot write to %s: %w", variable, err)
	}
	_, err = file.WriteString(content)
	return errors.Join(err, file.Close())
}
