package gitops

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
)

const (
	runTimesVersion = 1
	// newRunTimes is the most commits that one call reads. Later calls catch up.
	newRunTimes = 1000
)

// runTimes is a cache: run ids are random, so only a run's commit tells its age.
type runTimes struct {
	SchemaVersion int              `json:"schema_version"`
	Unix          map[string]int64 `json:"unix"`
}

// RecentRunIDs lists at most n runs, newest first by the time of their record when it was first seen here.
// Its cost is bounded: of runs that it has not seen before, it looks at 1,000.
func (r *Repo) RecentRunIDs(n int) ([]string, error) {
	ids, err := r.RunIDs()
	if err != nil {
		return nil, err
	}
	file := filepath.Join(r.commonDir, "pullwright", "cache", "run-times.json")
	var known runTimes
	if data, err := os.ReadFile(file); err != nil || json.Unmarshal(data, &known) != nil || known.SchemaVersion != runTimesVersion {
		known = runTimes{}
	}
	times := make(map[string]int64, len(ids))
	var unseen []string
	for _, id := range ids {
		if at, ok := known.Unix[id]; ok {
			times[id] = at
		} else if len(unseen) < newRunTimes {
			unseen = append(unseen, id)
		}
	}
	if len(unseen) > 0 {
		if err := r.timeRuns(unseen, times); err != nil {
			return nil, err
		}
		saveRunTimes(file, times)
	}
	var recent []string
	for _, id := range ids {
		at, place := times[id], len(recent)
		for place > 0 && times[recent[place-1]] < at {
			place--
		}
		if place < n {
			recent = slices.Insert(recent, place, id)
			recent = recent[:min(len(recent), n)]
		}
	}
	return recent, nil
}

// timeRuns reads packed-refs once, where readRef would for each run. A run that cannot be read counts as the oldest.
func (r *Repo) timeRuns(ids []string, times map[string]int64) error {
	packed := map[string]string{}
	if err := r.eachPackedRef(func(name, id string) { packed[name] = id }); err != nil {
		return err
	}
	for _, id := range ids {
		tip := packed[runPrefix+id]
		if loose := readLine(filepath.Join(r.commonDir, runPrefix, id)); loose != "" {
			tip = loose
		}
		times[id] = 0
		if commit, err := r.readCommit(tip); err == nil {
			times[id] = commit.Committer.When.Unix()
		}
	}
	return nil
}

// saveRunTimes ignores errors: a cache that is missing or torn is built again.
func saveRunTimes(file string, times map[string]int64) {
	if data, err := json.Marshal(runTimes{runTimesVersion, times}); err == nil && os.MkdirAll(filepath.Dir(file), 0o755) == nil {
		_ = os.WriteFile(file, data, 0o644)
	}
}
