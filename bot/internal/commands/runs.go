package commands

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/bot/internal/stats"
	"github.com/pullwright/pullwright/bot/internal/web/live"
	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/event"
	"github.com/pullwright/pullwright/internal/record"
)

// Runs lists the repository's runs, newest first. A record that cannot be read gets a notice.
func Runs(opts Options) ([]*record.Record, error) {
	repo, err := openRepo(opts.Repo)
	if err != nil {
		return nil, err
	}
	defer repo.Close()
	return list(repo, func(err error) { opts.Emit(event.Notice{Text: err.Error()}) })
}

// StatsRow is one row of Stats.
type StatsRow = stats.Row

// Stats adds up the repository's runs. A record that cannot be read gets a notice.
func Stats(opts Options) (stats.Stats, error) {
	repo, err := openRepo(opts.Repo)
	if err != nil {
		return stats.Stats{}, err
	}
	defer repo.Close()
	runs, unreadable, err := record.Digests(repo)
	for _, err := range unreadable {
		opts.Emit(event.Notice{Text: err.Error()})
	}
	counted := make([]stats.Run, len(runs))
	for i, run := range runs {
		counted[i] = stats.Run{Digest: run, Live: run.Outcome == record.Running && live.Read(repo, run.RunID) != nil}
	}
	return stats.Of(counted), err
}

// Find returns the run whose id starts with id, or the latest if id is "".
func Find(opts Options, id string) (*record.Record, error) {
	repo, rec, err := openRun(opts, id)
	if err != nil {
		return nil, err
	}
	defer repo.Close()
	return rec, nil
}

// openRun is Find with the repository left open. Unless there is an error, the caller closes it.
func openRun(opts Options, id string) (*gitops.Repo, *record.Record, error) {
	repo, err := openRepo(opts.Repo)
	if err != nil {
		return nil, nil, err
	}
	rec, err := find(repo, id)
	if err != nil {
		_ = repo.Close() // it was only read
		return nil, nil, err
	}
	return repo, rec, nil
}

func list(repo *gitops.Repo, unreadable func(error)) (records []*record.Record, err error) {
	commits, err := repo.RunCommits()
	for _, id := range slices.Sorted(maps.Keys(commits)) {
		rec, err := record.LoadAt(repo, commits[id])
		if err == nil && rec.RunID != id {
			err = fmt.Errorf("it belongs to the run %q", rec.RunID)
		}
		if err != nil {
			unreadable(fmt.Errorf("cannot read the record of run %s: %w", id, err))
		} else {
			records = append(records, rec)
		}
	}
	slices.SortStableFunc(records, func(a, b *record.Record) int { return b.StartedAt.Compare(a.StartedAt) })
	return records, err
}

func find(repo *gitops.Repo, id string) (*record.Record, error) {
	if id == "" {
		runs, unreadable, err := record.Digests(repo)
		if len(runs) == 0 {
			return nil, cmp.Or(err, errors.Join(unreadable...), errors.New("this repository has no runs: start one with `pullwright run`"))
		}
		return record.Load(repo, runs[0].RunID)
	}
	ids, err := repo.RunIDs()
	if err != nil {
		return nil, err
	}
	switch ids = slices.DeleteFunc(ids, func(known string) bool { return !strings.HasPrefix(known, id) }); len(ids) {
	case 0:
		return nil, fmt.Errorf("there is no run %q: `pullwright runs` lists them", id)
	case 1:
		return record.Load(repo, ids[0])
	default:
		return nil, fmt.Errorf("%q could be any of the runs %s: give more of the id", id, strings.Join(ids, ", "))
	}
}
