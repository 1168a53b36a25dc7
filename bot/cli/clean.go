package cli

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/pullwright/pullwright/bot/internal/commands"
	"github.com/pullwright/pullwright/bot/internal/term"
)

func (a *app) cleanCommand() *cobra.Command {
	var clean commands.CleanOptions
	var dryRun, yes bool
	c := &cobra.Command{
		Use: "clean [RUN]", Short: "Remove finished runs' records, branches and caches", Args: cobra.MaximumNArgs(1),
		Long: "Remove the records and branches of all finished runs, or of RUN alone, and the caches. It lists them and asks first.\n" +
			"A run stays if it holds a person's unmerged commit, or its pull request is open.",
		Example: "  pullwright clean --dry-run\n  pullwright clean --older-than 30d --remote",
	}
	c.RunE = func(c *cobra.Command, args []string) error {
		if clean.Run = first(args); len(args) > 0 && clean.Run == "" {
			return fmt.Errorf("%w: RUN is empty; name a run, or leave it out for all", commands.ErrUsage)
		}
		var unasked error
		clean.Confirm = func(list *commands.Cleanup) bool {
			a.screen.Close()
			term.CleanupList(a.prose(), list)
			switch what := term.CleanupSummary(list); {
			case what == "" || dryRun:
				return false
			case yes:
				return true
			case a.screen.CanAsk():
				return a.screen.ConfirmLoss(c.Context(), "Remove "+what+"?")
			}
			unasked = fmt.Errorf("%w: there is no terminal to ask on; pass --yes to remove them, or --dry-run", commands.ErrUsage)
			return false
		}
		list, err := commands.Clean(c.Context(), a.options(c), clean)
		if list == nil {
			return err
		}
		term.CleanupResult(a.prose(), list)
		if a.flags.json {
			err = errors.Join(err, printJSON(list))
		}
		return errors.Join(err, unasked, c.Context().Err())
	}
	c.Flags().Var((*age)(&clean.OlderThan), "older-than", "only runs that last changed over `AGE` ago, such as 12h, 30d or 2w")
	c.Flags().BoolVar(&clean.Remote, "remote", false, "also remove runs' records and branches on GitHub")
	c.Flags().BoolVar(&dryRun, "dry-run", false, "list, and remove nothing")
	c.Flags().BoolVarP(&yes, "yes", "y", false, "remove without asking")
	return a.addRepoFlags(c)
}

// age is a flag for a duration that may also be in days or weeks.
type age time.Duration

var daysOrWeeks = regexp.MustCompile(`^(\d{1,4})([dw])$`)

func (a *age) Set(value string) error {
	duration, err := time.ParseDuration(value)
	if parts := daysOrWeeks.FindStringSubmatch(value); parts != nil {
		var n int
		n, err = strconv.Atoi(parts[1])
		duration = time.Duration(n*map[string]int{"d": 24, "w": 7 * 24}[parts[2]]) * time.Hour
	}
	if err != nil || duration < 0 {
		return errors.New("write a number and a unit, such as 12h, 30d or 2w")
	}
	*a = age(duration)
	return nil
}

func (a *age) Type() string { return "age" }

func (a *age) String() string {
	if *a == 0 {
		return ""
	}
	return time.Duration(*a).String()
}
