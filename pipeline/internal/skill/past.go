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
	commits, err := repo.RecentRuns(recentRuns)
	past := map[string]Tally{}
	for _, commit := range commits {
		if record, err := store.LoadAt(repo, commit); err == nil {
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
