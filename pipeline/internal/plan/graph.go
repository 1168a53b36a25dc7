package plan

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/record"
)

var taskID = regexp.MustCompile(`^t[1-9][0-9]{0,2}$`)

// graphFaults names what is wrong with the ids and the dependencies.
func graphFaults(tasks []record.Task) (faults []string) {
	ids := map[string]bool{}
	for _, task := range tasks {
		switch {
		case !taskID.MatchString(task.ID):
			faults = append(faults, fmt.Sprintf("the task id %q is not of the form t1, t2", task.ID))
		case ids[task.ID]:
			faults = append(faults, fmt.Sprintf("the task id %s is a duplicate", task.ID))
		}
		ids[task.ID] = true
	}
	for _, task := range tasks {
		for _, dependency := range task.Dependencies {
			if !ids[dependency] {
				faults = append(faults, fmt.Sprintf("%s depends on %s, which is not in the plan", task.ID, dependency))
			}
		}
	}
	if len(faults) > 0 {
		return faults
	}
	if _, stuck := order(tasks); len(stuck) > 0 {
		return []string{"the dependencies form a cycle: " + strings.Join(cycle(stuck), " -> ")}
	}
	return nil
}

// order sorts topologically, with ties by id. stuck are the tasks in or behind a cycle.
func order(tasks []record.Task) (sorted, stuck []record.Task) {
	stuck = slices.SortedFunc(slices.Values(tasks), func(a, b record.Task) int {
		return cmp.Or(len(a.ID)-len(b.ID), strings.Compare(a.ID, b.ID))
	})
	done := map[string]bool{}
	for {
		next := slices.IndexFunc(stuck, func(task record.Task) bool {
			return !slices.ContainsFunc(task.Dependencies, func(id string) bool { return !done[id] })
		})
		if next < 0 {
			return sorted, stuck
		}
		done[stuck[next].ID] = true
		sorted = append(sorted, stuck[next])
		stuck = slices.Delete(stuck, next, next+1)
	}
}

// cycle follows dependencies among stuck tasks, each of which has a stuck one, until an id returns.
func cycle(stuck []record.Task) []string {
	var walked []string
	for task := stuck[0]; ; {
		if at := slices.Index(walked, task.ID); at >= 0 {
			return append(walked[at:], task.ID)
		}
		walked = append(walked, task.ID)
		task = stuck[slices.IndexFunc(stuck, func(other record.Task) bool { return slices.Contains(task.Dependencies, other.ID) })]
	}
}
