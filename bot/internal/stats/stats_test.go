package stats

import (
	"encoding/json"
	"fmt"
	"testing"
)

func TestOf(t *testing.T) {
	var runs []Run
	if err := json.Unmarshal([]byte(`[
{"outcome": "passed", "verdict": "unproven", "seconds": 100,
 "planning": [{"breaker": {"trip_reason": "stagnation"}, "plan": {"tasks": [{"task_id": "t1", "recommended_skills": ["go"]}, {"task_id": "t10"}]}}],
 "results": [
  {"task_id": "t0", "status": "passed", "attempts": [{"step": "task", "commit": "l"}]},
  {"task_id": "t1", "status": "passed", "attempts": [
   {"step": "task", "model": "small", "commit": "a", "known_issues": ["unused"], "seconds": 3},
   {"step": "correction", "model": "small", "seconds": 1},
   {"step": "correction", "model": "big", "commit": "b", "known_issues": ["unused"], "seconds": 5}]},
  {"task_id": "t10", "status": "passed", "attempts": [{"step": "task", "model": "small", "commit": "c", "seconds": 2}]},
  {"task_id": "t11", "status": "skipped"}],
 "calls": [
  {"key": "refiner/pass1", "model": "small", "tokens": {"read": 1000, "written": 100}, "seconds": 50},
  {"key": "coder/t1/attempt3", "model": "big", "tokens": {"read": 200, "written": 20}, "seconds": 4},
  {"key": "coder/t10/attempt1", "model": "small", "tokens": {"read": 30, "written": 3}, "seconds": 1}]},
{"outcome": "passed", "plan_only": true, "seconds": 1},
{"outcome": "running"}, {"outcome": "running", "Live": true}]`), &runs); err != nil {
		t.Fatal(err)
	}
	s, got := Of(runs), ""
	for _, group := range [][]*Row{{s.Total}, s.Models, s.Skills, s.Patterns} {
		for _, r := range group {
			got += fmt.Sprintln(r.Name, r.Outcomes, r.BreakerTrips, r.FirstPass, "of", r.Tasks, r.Corrections, []int{r.Tokens.Read, r.Tokens.Written}, r.Seconds)
		}
	}
	const want = `all map[passed:1 planned:1 running:1 unfinished:1] 1 1 of 2 1 [1230 123] 101
big map[passed:1] 1 0 of 0 1 [200 20] 4
small map[passed:1] 1 1 of 2 0 [1030 103] 51
go map[passed:1] 1 0 of 1 1 [200 20] 9
implementation.file_writer map[passed:1] 1 1 of 1 0 [30 3] 2
unused map[passed:1] 1 0 of 1 1 [200 20] 9
`
	if got != want || fmt.Sprint(s.Total.Verdicts) != "map[unproven:1]" || *s.Total.FirstPassRate != 0.5 || s.Models[0].FirstPassRate != nil {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}
