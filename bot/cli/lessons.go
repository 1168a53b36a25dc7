package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/pullwright/pullwright/bot/internal/commands"
	"github.com/pullwright/pullwright/internal/event"
	"github.com/pullwright/pullwright/internal/text"
)

func (a *app) lessonsCommand() *cobra.Command {
	c := &cobra.Command{Use: "lessons", Short: "List or forget the corrections that earlier runs learned from", Args: cobra.NoArgs, RunE: a.listLessons}
	list := &cobra.Command{Use: "list", Short: "List the lessons, the most trusted first", Args: cobra.NoArgs, RunE: a.listLessons}
	c.AddCommand(a.addRepoFlags(list), a.forgetCommand())
	return a.addRepoFlags(c)
}

type lessonLine struct {
	ID         string  `json:"id"`
	Signature  string  `json:"signature"`
	Confidence float64 `json:"confidence"`
	Uses       int     `json:"uses"`
	Helped     int     `json:"helped"`
	Offered    bool    `json:"offered"`
	Shared     bool    `json:"shared"`
	RunID      string  `json:"run_id"`
	Diff       string  `json:"diff"`
}

func (a *app) listLessons(c *cobra.Command, _ []string) error {
	known, err := commands.Lessons(a.options(c))
	if err != nil {
		return err
	}
	lines, rows := []lessonLine{}, [][]string{{"LESSON", "CONFIDENCE", "HELPED", "STATE", "RUN", "ERROR"}}
	for _, l := range known {
		state := "local"
		if !l.Offered() {
			state = "retired"
		} else if l.Shared {
			state = "shared"
		}
		lines = append(lines, lessonLine{l.ID, l.Signature, l.Confidence(), len(l.Uses), l.Helped(), l.Offered(), l.Shared, l.RunID, l.Diff})
		rows = append(rows, []string{l.ID, fmt.Sprintf("%.2f", l.Confidence()), fmt.Sprintf("%d of %d", l.Helped(), len(l.Uses)), state, l.RunID, l.Signature})
	}
	switch {
	case a.flags.json:
		return printJSON(map[string]any{"lessons": lines})
	case len(lines) == 0:
		a.screen.Show(event.Notice{Text: "No lessons yet. A correction that passes its checks becomes one."})
		return nil
	}
	return printTable(rows)
}

func (a *app) forgetCommand() *cobra.Command {
	var all bool
	c := &cobra.Command{
		Use: "forget (LESSON... | --all)", Short: "Drop lessons for good",
		Args: func(_ *cobra.Command, args []string) error {
			if all == (len(args) > 0) {
				return errors.New("name the lessons to forget, or pass --all")
			}
			return nil
		},
		RunE: func(c *cobra.Command, args []string) error {
			ids, err := commands.Forget(a.options(c), args)
			if err != nil {
				return err
			}
			if a.flags.json {
				return printJSON(map[string]any{"forgotten": append([]string{}, ids...)})
			}
			_, err = fmt.Printf("Forgot %s.\n", text.Count(len(ids), "lesson"))
			return err
		},
	}
	c.Flags().BoolVar(&all, "all", false, "forget every lesson")
	return a.addRepoFlags(c)
}
