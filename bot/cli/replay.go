package cli

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pullwright/pullwright/bot/internal/commands"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline"
)

// replayJSON starts like a record. Its outcome is the replay's: passed if it agrees with the record.
type replayJSON struct {
	SchemaVersion   int                `json:"schema_version"`
	RunID           string             `json:"run_id"`
	Outcome         record.Outcome     `json:"outcome"`
	Tests           string             `json:"tests"`
	Branch          string             `json:"branch"`
	Base            string             `json:"base"`
	Head            string             `json:"head"`
	RecordedOutcome record.Outcome     `json:"recorded_outcome"`
	Steps           int                `json:"same_commits"`
	Difference      *record.Difference `json:"difference,omitempty"`
	Notes           []string           `json:"notes,omitempty"`
}

func (a *app) replayCommand() *cobra.Command {
	return addSettingFlags(a.addRepoFlags(&cobra.Command{
		Use: "replay [RUN]", Short: "Do a run again from its recorded replies, with no model, and compare the two", Args: cobra.MaximumNArgs(1),
		RunE: func(c *cobra.Command, args []string) error {
			found, err := commands.Replay(c.Context(), a.options(c), first(args))
			a.screen.Close()
			if err != nil {
				return err
			}
			r, outcome := found.Record, record.Passed
			if found.Difference != nil {
				outcome = record.Failed
			}
			a.exit = exitCodes[outcome]
			if !a.flags.json {
				printReplay(os.Stdout, found)
				return nil
			}
			printReplay(os.Stderr, found)
			return printJSON(replayJSON{r.SchemaVersion, r.RunID, outcome, found.Tests, r.Branch, r.Base, r.Head, r.Outcome, found.Steps, found.Difference, found.Notes})
		},
	}))
}

func printReplay(out io.Writer, found *pipeline.Replayed) {
	headline, detail := found.Record.Summary()
	lines := []string{
		fmt.Sprintf("Same. Run %s replays to the same trees and checks: %s.", found.Record.RunID, text.Count(found.Steps, "commit")),
		"Its verdict: " + headline + ". " + detail,
		"This shows that the record is consistent, not who wrote it.",
	}
	if d := found.Difference; d != nil {
		lines = []string{fmt.Sprintf("Differs. Run %s first differs at %s.", found.Record.RunID, d.Step), "Record: " + d.Recorded, "Found:  " + d.Replayed}
	}
	lines = append(lines, found.Notes...)
	for i, line := range lines {
		lines[i] = text.Line(line, 600)
	}
	fmt.Fprintln(out, "\n"+strings.Join(lines, "\n"))
}
