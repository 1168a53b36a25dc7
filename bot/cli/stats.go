package cli

import (
	"encoding/csv"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pullwright/pullwright/bot/internal/commands"
	"github.com/pullwright/pullwright/internal/event"
	"github.com/pullwright/pullwright/internal/text"
)

type statsGroup struct {
	name string
	rows []*commands.StatsRow
}

func (a *app) statsCommand() *cobra.Command {
	var asCSV bool
	c := &cobra.Command{
		Use: "stats", Short: "Add up the repository's runs, by model, skill and error pattern", Args: cobra.NoArgs,
		RunE: func(c *cobra.Command, _ []string) error {
			if asCSV && a.flags.json {
				return fmt.Errorf("%w: pass --csv or --json, not both", commands.ErrUsage)
			}
			s, err := commands.Stats(a.options(c))
			groups := []statsGroup{{"total", []*commands.StatsRow{s.Total}}, {"model", s.Models}, {"skill", s.Skills}, {"error_pattern", s.Patterns}}
			switch {
			case err != nil:
				return err
			case a.flags.json:
				return printJSON(s)
			case asCSV:
				return csv.NewWriter(os.Stdout).WriteAll(statsCSV(groups))
			case s.Total.Runs == 0:
				a.screen.Show(event.Notice{Text: "No runs yet. Start one with `pullwright run`."})
				return nil
			}
			return printTable(statsTable(groups))
		},
	}
	c.Flags().BoolVar(&asCSV, "csv", false, "print CSV")
	return a.addRepoFlags(c)
}

func statsTable(groups []statsGroup) [][]string {
	table := [][]string{{"BY", "NAME", "RUNS", "PASSED", "UNPROVEN", "UNTESTED", "INCOMPLETE", "FAILED", "OTHER", "TRIPS", "FIRST PASS", "CORRECTIONS", "READ", "WRITTEN", "TIME"}}
	for _, group := range groups {
		for _, r := range group.rows {
			firstPass := "-"
			if r.FirstPassRate != nil {
				firstPass = fmt.Sprintf("%.0f%% of %d", *r.FirstPassRate*100, r.Tasks)
			}
			v := r.Verdicts
			table = append(table, cells(strings.TrimPrefix(group.name, "error_"), r.Name, r.Runs,
				v["passed"], v["unproven"], v["untested"], v["incomplete"], v["failed"], r.Runs-r.Outcomes["passed"]-r.Outcomes["failed"], r.BreakerTrips,
				firstPass, r.Corrections, r.Tokens.Read, r.Tokens.Written, seconds(r.Seconds)))
		}
	}
	return table
}

func statsCSV(groups []statsGroup) [][]string {
	outcomes := strings.Fields("passed failed planned needs_input interrupted error running")
	table := [][]string{append(strings.Fields("by name runs breaker_trips tasks first_pass first_pass_rate corrections tokens_read tokens_written seconds"), outcomes...)}
	verdicts := strings.Fields("passed unproven untested incomplete failed")
	for _, verdict := range verdicts {
		table[0] = append(table[0], "verdict_"+verdict)
	}
	table[0] = append(table[0], "unfinished")
	for _, group := range groups {
		for _, r := range group.rows {
			rate, name := "", text.Line(r.Name, 400)
			if r.FirstPassRate != nil {
				rate = fmt.Sprintf("%.4f", *r.FirstPassRate)
			}
			if strings.IndexAny(name, "=+-@") == 0 { // a spreadsheet would run it as a formula
				name = "'" + name
			}
			row := cells(group.name, name, r.Runs, r.BreakerTrips, r.Tasks, r.FirstPass, rate, r.Corrections, r.Tokens.Read, r.Tokens.Written, fmt.Sprintf("%.3f", r.Seconds))
			for _, outcome := range outcomes {
				row = append(row, fmt.Sprint(r.Outcomes[outcome]))
			}
			for _, verdict := range verdicts {
				row = append(row, fmt.Sprint(r.Verdicts[verdict]))
			}
			table = append(table, append(row, fmt.Sprint(r.Outcomes["unfinished"])))
		}
	}
	return table
}

func cells(values ...any) (row []string) {
	for _, value := range values {
		row = append(row, fmt.Sprint(value))
	}
	return row
}
