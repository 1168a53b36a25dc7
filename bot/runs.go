package bot

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/bot/internal/digest"
	"github.com/pullwright/pullwright/bot/internal/stats"
	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/audit"
	"github.com/pullwright/pullwright/internal/event"
	"github.com/pullwright/pullwright/pipeline"
)

// Runs lists the repository's runs, newest first. A record that cannot be read gets a notice.
func Runs(opts Options) ([]*audit.Record, error) {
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
	runs, unreadable, err := digest.All(repo)
	for _, err := range unreadable {
		opts.Emit(event.Notice{Text: err.Error()})
	}
	return stats.Of(runs), err
}

// Find returns the run whose id starts with id, or the latest if id is "".
func Find(opts Options, id string) (*audit.Record, error) {
	repo, record, err := openRun(opts, id)
	if err != nil {
		return nil, err
	}
	defer repo.Close()
	return record, nil
}

// openRun is Find with the repository left open. Unless there is an error, the caller closes it.
func openRun(opts Options, id string) (*gitops.Repo, *audit.Record, error) {
	repo, err := openRepo(opts.Repo)
	if err != nil {
		return nil, nil, err
	}
	record, err := find(repo, id)
	if err != nil {
		_ = repo.Close() // it was only read
		return nil, nil, err
	}
	return repo, record, nil
}

func list(repo *gitops.Repo, unreadable func(error)) (records []*audit.Record, err error) {
	commits, err := repo.RunCommits()
	for _, id := range slices.Sorted(maps.Keys(commits)) {
		record, err := pipeline.LoadAt(repo, commits[id])
		if err == nil && record.RunID != id {
			err = fmt.Errorf("it belongs to the run %q", record.RunID)
		}
		if err != nil {
			unreadable(fmt.Errorf("cannot read the record of run %s: %w", id, err))
		} else {
			records = append(records, record)
		}
	}
	slices.SortStableFunc(records, func(a, b *audit.Record) int { return b.StartedAt.Compare(a.StartedAt) })
	return records, err
}

func find(repo *gitops.Repo, id string) (*audit.Record, error) {
	if id == "" {
		runs, unreadable, err := digest.All(repo)
		if len(runs) == 0 {
			return nil, cmp.Or(err, errors.Join(unreadable...), errors.New("this repository has no runs: start one with `pullwright run`"))
		}
		return pipeline.Load(repo, runs[0].RunID)
	}
	ids, err := repo.RunIDs()
	if err != nil {
		return nil, err
	}
	switch ids = slices.DeleteFunc(ids, func(known string) bool { return !strings.HasPrefix(known, id) }); len(ids) {
	case 0:
		return nil, fmt.Errorf("there is no run %q: `pullwright runs` lists them", id)
	case 1:
		return pipeline.Load(repo, ids[0])
	default:
		return nil, fmt.Errorf("%q could be any of the runs %s: give more of the id", id, strings.Join(ids, ", "))
	}
}
