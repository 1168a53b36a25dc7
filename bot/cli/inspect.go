package cli

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/pullwright/pullwright/bot/internal/commands"
	"github.com/pullwright/pullwright/internal/event"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline"
)

func (a *app) reportCommand() *cobra.Command {
	return a.addRepoFlags(&cobra.Command{
		Use: "report [RUN]", Short: "Print a run's report or, with --json, its record", Args: cobra.MaximumNArgs(1),
		RunE: func(c *cobra.Command, args []string) error {
			rec, err := commands.Find(a.options(c), first(args))
			if err != nil {
				return err
			}
			if a.flags.json {
				return printJSON(rec)
			}
			_, err = fmt.Print(pipeline.Report(rec))
			return err
		},
	})
}

type runLine struct {
	RunID     string         `json:"run_id"`
	StartedAt time.Time      `json:"started_at"`
	Outcome   record.Outcome `json:"outcome"`
	Verdict   record.Verdict `json:"verdict"`
	Tests     string         `json:"tests"`
	Branch    string         `json:"branch"`
	Title     string         `json:"title"`
}

func (a *app) runsCommand() *cobra.Command {
	return a.addRepoFlags(&cobra.Command{
		Use: "runs", Short: "List the repository's runs, newest first", Args: cobra.NoArgs,
		RunE: func(c *cobra.Command, _ []string) error {
			records, err := commands.Runs(a.options(c))
			if err != nil {
				return err
			}
			lines, rows := []runLine{}, [][]string{{"RUN", "STARTED", "OUTCOME", "TESTS", "VERDICT", "BRANCH", "TITLE"}}
			for _, r := range records {
				lines = append(lines, runLine{r.RunID, r.StartedAt, r.Outcome, r.Verdict, r.Tests, r.Branch, r.Request.Title})
				rows = append(rows, []string{r.RunID, r.StartedAt.Local().Format("2006-01-02 15:04"), string(r.Outcome), r.Tests, cmp.Or(string(r.Verdict), "-"), cmp.Or(r.Branch, "-"), r.Request.Title})
			}
			switch {
			case a.flags.json:
				return printJSON(map[string]any{"runs": lines})
			case len(lines) == 0:
				a.screen.Show(event.Notice{Text: "No runs yet. Start one with `pullwright run`."})
				return nil
			}
			return printTable(rows)
		},
	})
}

func (a *app) locateCommand() *cobra.Command {
	var limit uint
	c := &cobra.Command{
		Use: "locate [SPEC | -]", Short: "Rank the files that a request is about, with no model",
		RunE: func(c *cobra.Command, args []string) error {
			if limit == 0 {
				return fmt.Errorf("%w: --limit must be 1 or more", commands.ErrUsage)
			}
			files, err := commands.Locate(c.Context(), a.options(c), a.request(args), int(limit))
			if err != nil {
				return err
			}
			if a.flags.json {
				return printJSON(map[string]any{"files": files})
			}
			if len(files) == 0 {
				a.screen.Show(event.Notice{Text: "No committed file matches the request."})
			}
			var rows [][]string
			for _, file := range files {
				rows = append(rows, []string{file.Path, strings.Join(file.Reasons, "; ")})
			}
			return printTable(rows)
		},
	}
	c.Flags().UintVar(&limit, "limit", 10, "list at most `N` files")
	return a.addRequestFlags(c)
}

func (a *app) doctorCommand() *cobra.Command {
	var checks bool
	c := &cobra.Command{
		Use: "doctor", Short: "Check Git, Ollama, the model, the toolchains and the sandbox", Args: cobra.NoArgs,
		RunE: func(c *cobra.Command, _ []string) error {
			opts := a.options(c)
			opts.Emit = func(e event.Event) {
				if _, repeatedBelow := e.(event.Notice); !repeatedBelow {
					a.screen.Show(e)
				}
			}
			found := commands.Doctor(c.Context(), opts, checks)
			a.screen.Close()
			for _, d := range found {
				if d.Status == "problem" {
					a.exit = exitError
				}
				if !a.flags.json {
					fmt.Printf("%-8s %-11s %s\n", d.Status, d.Name, strings.ReplaceAll(strings.TrimSpace(text.Clean(d.Detail)), "\n", "\n    "))
				}
			}
			if a.flags.json {
				return printJSON(map[string]any{"checks": found})
			}
			return c.Context().Err()
		},
	}
	c.Flags().BoolVar(&checks, "checks", false, "run the repository's set-up and tests in the sandbox, with no model")
	return addSettingFlags(a.addRepoFlags(c))
}

func printTable(rows [][]string) error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i, cell := range row {
			row[i] = text.Line(cell, 200)
		}
		fmt.Fprintln(table, strings.Join(row, "\t"))
	}
	return table.Flush()
}
