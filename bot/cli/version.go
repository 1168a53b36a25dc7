package cli

import (
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pullwright/pullwright/bot/internal/commands"
)

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print the version and the commit", Args: cobra.NoArgs,
		Run: func(*cobra.Command, []string) { fmt.Println("pullwright", version()) },
	}
}

func version() string {
	return fmt.Sprintf("%s (%s)", commands.Version(), builtFrom(buildSettings()))
}

// buildSettings is what Go stamped on this program. A release has no other source for its commit, so every way to
// build it tells the same.
func buildSettings() map[string]string {
	settings := map[string]string{}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, s := range info.Settings {
			settings[s.Key] = s.Value
		}
	}
	return settings
}

func commitDay(build map[string]string) string {
	day, _, _ := strings.Cut(build["vcs.time"], "T")
	return day
}

func builtFrom(build map[string]string) string {
	if build["vcs.revision"] == "" {
		return "commit unknown"
	}
	from := fmt.Sprintf("commit %.12s of %s", build["vcs.revision"], commitDay(build))
	if build["vcs.modified"] == "true" {
		from += ", with uncommitted changes"
	}
	return from
}
