package term

import (
	"fmt"
	"os"
	"strings"

	"github.com/pullwright/pullwright/bot/internal/commands"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/text"
)

// CleanupList prints what is to be removed, and why the rest stays.
func CleanupList(out *os.File, list *commands.Cleanup) {
	paint := paletteFor(out)
	for _, run := range list.Runs {
		verb, details := paint.warn("remove"), []string{}
		for _, ref := range run.Refs {
			what := "record " + ref.Name
			if branch, ok := strings.CutPrefix(ref.Name, "refs/heads/"); ok {
				what = fmt.Sprintf("branch %s, at %s", branch, record.Short(ref.Commit))
			}
			if ref.Remote {
				what = "remote " + what
			}
			details = append(details, what)
		}
		if run.Kept != "" {
			verb, details = paint.good("keep")+"  ", []string{run.Kept}
		} else if run.Snapshot != "" {
			details = append(details, "snapshot of your uncommitted work, "+record.Short(run.Snapshot))
		}
		fmt.Fprintln(out, verb, text.Line(fmt.Sprintf("%s, %s, %s: %s", run.RunID, run.Outcome, run.UpdatedAt.Local().Format("2006-01-02 15:04"), run.Title), 120))
		for _, detail := range details {
			fmt.Fprintln(out, "        ", text.Line(detail, 600))
		}
	}
	if list.CacheBytes > 0 {
		fmt.Fprintf(out, "%s the caches, %.1f MB\n", paint.warn("remove"), max(float64(list.CacheBytes)/1e6, 0.1))
	}
}

// CleanupSummary is what is to be removed in a few words, or "" if nothing is.
func CleanupSummary(list *commands.Cleanup) string {
	return runsAndCaches(list.Going(), list.CacheBytes > 0)
}

// CleanupResult prints what was removed.
func CleanupResult(out *os.File, list *commands.Cleanup) {
	removed := 0
	for _, run := range list.Runs {
		if run.Removed {
			removed++
		}
	}
	switch what := runsAndCaches(removed, list.CachesRemoved); {
	case what != "":
		fmt.Fprintf(out, "Removed %s.\n", what)
	case CleanupSummary(list) == "":
		fmt.Fprintln(out, "There is nothing to remove.")
	default:
		fmt.Fprintln(out, "No run was removed.")
	}
}

func runsAndCaches(runs int, caches bool) string {
	var parts []string
	if runs > 0 {
		parts = append(parts, text.Count(runs, "run"))
	}
	if caches {
		parts = append(parts, "the caches")
	}
	return strings.Join(parts, " and ")
}
