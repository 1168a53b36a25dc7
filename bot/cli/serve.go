package cli

import (
	"cmp"
	"context"
	"log/slog"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/pullwright/pullwright/bot/internal/commands"
)

func (a *app) serveCommand() *cobra.Command {
	var s commands.Service
	c := &cobra.Command{
		Use: "serve --allow OWNER/REPO...", Short: "Serve repositories from webhooks or by polling",
		Long: "Serve repositories from webhooks or by polling.\n\n" +
			"Webhooks go to POST /webhook, signed with the secret in PULLWRIGHT_WEBHOOK_SECRET.\nThe forge's token is in GITHUB_TOKEN or GITEA_TOKEN.",
	}
	f := c.Flags()
	f.StringSliceVar(&s.Allow, "allow", nil, "a repository to serve, as `OWNER/REPO` (repeatable)")
	f.StringVar(&s.Listen, "listen", "127.0.0.1:8080", "the `ADDR` of /webhook, /healthz, /metrics and the page")
	f.StringVar(&s.Data, "data", "", "the `DIR` for the clones and the queue (default ~/.local/state/pullwright)")
	f.StringVar(&s.Database, "database", "", "keep the queue in PostgreSQL at this `URL`, to share it (default $PULLWRIGHT_DATABASE_URL, or else SQLite)")
	f.StringVar(&s.Label, "label", commands.DefaultLabel, "the `NAME` of the label that starts a run")
	f.BoolVar(&s.Poll, "poll", false, "ask the forge for changes; no webhook is then needed")
	f.DurationVar(&s.Interval, "interval", commands.DefaultPoll, "how often to poll, and how often a run looks for a stop, as a `DURATION`")
	f.Int64Var(&s.AppID, "app-id", 0, "sign in as the GitHub App with this `NUMBER`")
	f.StringVar(&s.AppKey, "app-key", "", "the `FILE` with that App's private key")
	f.IntVar(&s.Workers, "workers", 1, "do `N` jobs at a time")
	f.DurationVar(&s.Drain, "drain", 30*time.Second, "on SIGTERM, let runs go on for this `DURATION` before they are saved for later")
	f.DurationVar(&s.Lease, "lease", 30*time.Second, "take a worker for dead when it has been silent for this `DURATION`")
	f.BoolVar(&a.flags.pull, "pull", false, "download a missing model")
	f.Bool("approve", false, "stop after planning, until someone accepts or amends the plan")
	c.RunE = func(c *cobra.Command, more []string) error {
		if len(s.Allow) > 0 { // --allow a/b c/d
			s.Allow = append(s.Allow, more...)
		}
		s.Secret, s.Database = os.Getenv("PULLWRIGHT_WEBHOOK_SECRET"), cmp.Or(s.Database, os.Getenv("PULLWRIGHT_DATABASE_URL"))
		s.Log = slog.New(slog.NewJSONHandler(os.Stderr, nil))
		return s.Serve(c.Context(), commands.Options{Set: overrides(f), MayPull: func(context.Context, string) bool { return a.flags.pull }})
	}
	return addSettingFlags(c)
}
