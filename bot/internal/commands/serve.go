package commands

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/pullwright/pullwright/bot/internal/service"
	"github.com/pullwright/pullwright/internal/event"
)

// Service is the bot as a server, for many repositories of one forge.
type Service struct {
	// Allow lists the repositories, as OWNER/REPO.
	Allow []string
	// Listen is an address. Data is a folder for this process alone; "" is one in the user's home.
	Listen, Data string
	// Database is the URL of PostgreSQL, or "" for SQLite.
	Database string
	Label    string
	// Secret is that of the webhooks. It may be "" only with Poll, and they are then off.
	Secret string
	Poll   bool
	// AppID and AppKey, the path of its key, sign in as a GitHub App instead of with a token.
	AppID  int64
	AppKey string

	Workers int
	// Interval lies between two polls, and between a run's looks for a stop. Drain is how long runs may go on
	// once the service is to end. Lease is how long a worker may be silent before it counts as dead.
	Interval, Drain, Lease time.Duration
	Log                    *slog.Logger
}

// Serve handles events until ctx ends, and then drains. Of the options it takes Set and MayPull.
func (s Service) Serve(ctx context.Context, opts Options) error {
	if err := s.check(); err != nil {
		return usageError{err}
	}
	opts = Options{Set: opts.Set, MayPull: opts.MayPull, Emit: func(e event.Event) {
		if notice, ok := e.(event.Notice); ok {
			s.Log.Info("notice", "text", notice.Text)
		}
	}}
	site, err := chooseSite(opts)
	if err != nil {
		return err
	}
	data, err := s.dataDir()
	if err != nil {
		return err
	}
	repos, err := s.repos(ctx, site, opts)
	if err != nil {
		return err
	}
	return service.Run(ctx, service.Options{
		Repos: repos, ReadEvent: site.readEvent, Listen: s.Listen, Data: data, Database: s.Database, Label: s.Label, Secret: s.Secret,
		Link: site.link, CheckModels: checkModels(opts),
		Poll: s.Poll, Interval: s.Interval, Drain: s.Drain, Lease: s.Lease, Workers: s.Workers, Log: s.Log,
	})
}

// allowedName is also safe as a path.
var allowedName = regexp.MustCompile(`^\w[\w.-]*/\.*[\w-][\w.-]*$`)

const maxWorkers = 100

func (s Service) check() error {
	for _, name := range s.Allow {
		if !allowedName.MatchString(name) {
			return fmt.Errorf("%.100q does not name a repository: write each in full, as OWNER/REPO", name)
		}
	}
	switch {
	case len(s.Allow) == 0:
		return errors.New("no repository is allowed: name each with --allow OWNER/REPO")
	case strings.TrimSpace(s.Secret) == "" && (!s.Poll || s.Secret != ""):
		return errors.New("webhooks need a secret: set PULLWRIGHT_WEBHOOK_SECRET to the one that the forge has, or use --poll")
	case (s.AppID == 0) != (s.AppKey == "") || s.AppID < 0:
		return errors.New("a GitHub App needs both --app-id NUMBER and --app-key FILE")
	case s.Listen == "":
		return errors.New("--listen is empty: write HOST:PORT")
	case strings.TrimSpace(s.Label) == "":
		return errors.New("--label is empty: name the label that starts a run")
	case s.Workers < 1 || s.Workers > maxWorkers:
		return fmt.Errorf("--workers must be from 1 to %d", maxWorkers)
	case s.Interval < 100*time.Millisecond:
		return errors.New("--interval must be 100ms or more")
	case s.Lease < time.Second:
		return errors.New("--lease must be 1s or more")
	case s.Drain < 0:
		return errors.New("--drain must be 0 or more")
	}
	return nil
}

// dataDir is absolute, since Git and the sandbox work in other folders.
func (s Service) dataDir() (string, error) {
	if s.Data != "" {
		return absolute(s.Data)
	}
	if state := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(state) {
		return filepath.Join(state, "pullwright"), nil
	}
	dir, err := absolute("~/.local/state/pullwright")
	if err != nil {
		return "", fmt.Errorf("%w: name a folder with --data", err)
	}
	return dir, nil
}
