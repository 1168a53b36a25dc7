package plan

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/pullwright/pullwright/internal/record"
	_ "github.com/pullwright/pullwright/internal/testing/seeded"
)

func TestTiesGoByNumber(t *testing.T) {
	sorted, _ := order([]record.Task{{ID: "t10"}, {ID: "t1", Dependencies: []string{"t3"}}, {ID: "t3"}, {ID: "t2"}})
	var ids []string
	for _, task := range sorted {
		ids = append(ids, task.ID)
	}
	if want := []string{"t2", "t3", "t1", "t10"}; !slices.Equal(ids, want) {
		t.Errorf("got %v, want %v", ids, want)
	}
}

func TestAGraphIsOrderedOrItsCycleIsNamed(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		tasks := make([]record.Task, rapid.IntRange(1, 6).Draw(t, "tasks"))
		id := rapid.Map(rapid.IntRange(1, len(tasks)), func(n int) string { return fmt.Sprintf("t%d", n) })
		needs := map[string][]string{}
		for i := range tasks {
			tasks[i] = record.Task{ID: fmt.Sprintf("t%d", i+1), Dependencies: rapid.SliceOfN(id, 0, 2).Draw(t, "dependencies")}
			needs[tasks[i].ID] = tasks[i].Dependencies
		}
		sorted, stuck := order(tasks)
		if len(sorted)+len(stuck) != len(tasks) || len(stuck) > 0 != (len(graphFaults(tasks)) > 0) {
			t.Fatalf("sorted %v, stuck %v, faults %v", sorted, stuck, graphFaults(tasks))
		}
		for i, task := range sorted {
			for _, need := range task.Dependencies {
				if !slices.ContainsFunc(sorted[:i], func(earlier record.Task) bool { return earlier.ID == need }) {
					t.Fatalf("%s runs before %s", task.ID, need)
				}
			}
		}
		if len(stuck) > 0 {
			ring := cycle(stuck)
			for i := 1; i < len(ring); i++ {
				if !slices.Contains(needs[ring[i-1]], ring[i]) || ring[0] != ring[len(ring)-1] {
					t.Fatalf("%v is no cycle", ring)
				}
			}
		}
	})
}
