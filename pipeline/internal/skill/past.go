package skill

import (
	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/record"
)

// recentRuns is how many records past success is counted from.
const recentRuns = 30

// Past counts, by skill, the tasks that ended in the repository's recent runs. It passes over a record that cannot be read.
func Past(repo *gitops.Repo) (map[string]Tally, error) {
	commits, err := repo.RecentRuns(recentRuns)
	past := map[string]Tally{}
	for _, commit := range commits {
		if rec, err := record.LoadAt(repo, commit); err == nil {
			count(rec, past)
		}
	}
	return past, err
}

func count(rec *record.Record, past map[string]Tally) {
	for _, task := range rec.Tasks() {
		result := rec.Result(task.ID)
		if result == nil || result.Status != record.StatusPassed && result.Status != record.StatusFailed {
			continue
		}
		for _, id := range task.Skills {
			tally := past[id]
			if tally.Tasks++; result.Status == record.StatusPassed {
				tally.Passed++
			}
			past[id] = tally
		}
	}
}
