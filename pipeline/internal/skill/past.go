package skill

import (
	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/audit"
	"github.com/pullwright/pullwright/pipeline/internal/store"
)

// recentRuns is how many records past success is counted from.
const recentRuns = 30

// Past counts, by skill, the tasks that ended in the repository's recent runs. It passes over a record that cannot be read.
func Past(repo *gitops.Repo) (map[string]Tally, error) {
	ids, err := repo.RecentRunIDs(recentRuns)
	past := map[string]Tally{}
	for _, id := range ids {
		if record, _, err := store.Load(repo, id); err == nil {
			count(record, past)
		}
	}
	return past, err
}

func count(record *audit.Record, past map[string]Tally) {
	for _, task := range record.Tasks() {
		result := record.Result(task.ID)
		if result == nil || result.Status != audit.StatusPassed && result.Status != audit.StatusFailed {
			continue
		}
		for _, id := range task.Skills {
			tally := past[id]
			if tally.Tasks++; result.Status == audit.StatusPassed {
				tally.Passed++
			}
			past[id] = tally
		}
	}
}
