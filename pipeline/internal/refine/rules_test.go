package refine

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/pullwright/pullwright/internal/record"
	_ "github.com/pullwright/pullwright/internal/testing/seeded"
)

const request = "Validate the JSON files and store them in SQLite. Do not add a web page.\n\nA later change could also export them as CSV."

func TestRules(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*record.Refinement)
		want   []string
	}{
		"sound":            {func(*record.Refinement) {}, nil},
		"short objective":  {func(c *record.Refinement) { c.CoreObjective = "Store the files" }, []string{"short_objective"}},
		"empty":            {func(c *record.Refinement) { c.Constraints = nil }, []string{"empty_list"}},
		"placeholder":      {func(c *record.Refinement) { c.Assumptions = []string{"N/A."} }, []string{"placeholder"}},
		"word in a phrase": {func(c *record.Refinement) { c.Constraints = []string{"Return None for an unknown file"} }, nil},
		"in and out":       {func(c *record.Refinement) { c.ScopeOut = []string{"The watcher."} }, []string{"in_and_out"}},
		"asked for":        {func(c *record.Refinement) { c.ScopeOut = []string{"Validating JSON files"} }, []string{"request_out_of_scope"}},
		"excluded by user": {func(c *record.Refinement) { c.ScopeOut = []string{"Adding a web page"} }, nil},
		"future work":      {func(c *record.Refinement) { c.ScopeOut = []string{"Exporting them as CSV"} }, nil},
		"other things":     {func(c *record.Refinement) { c.ScopeOut = []string{"Validating other files"} }, nil},
	} {
		candidate := record.Refinement{CoreObjective: "Store valid JSON files in SQLite", ScopeIn: []string{"A watcher"}, ScopeOut: []string{"Dashboards"}, Constraints: []string{"Python"}}
		c.change(&candidate)
		var got []string
		for _, violation := range violations(candidate, request, 5) {
			got = append(got, violation.Rule)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestPatchMendsEveryViolationAndNothingElse(t *testing.T) {
	item := rapid.SampledFrom([]string{"tbd", "None", "A watcher", "Validating JSON files", "Dashboards", "Store valid JSON files in SQLite"})
	list := rapid.SliceOfN(item, 0, 3)
	rapid.Check(t, func(t *rapid.T) {
		c := record.Refinement{
			CoreObjective: item.Draw(t, "objective"), ScopeIn: list.Draw(t, "in"), ScopeOut: list.Draw(t, "out"),
			Constraints: list.Draw(t, "constraints"), Assumptions: list.Draw(t, "assumptions"),
		}
		patched := patch(c, "Store files", request, 5)
		if left := violations(patched, request, 5); len(left) > 0 {
			t.Fatalf("left %v", left)
		}
		if sound := len(violations(c, request, 5)) == 0; sound != same(c, patched) {
			t.Fatalf("sound is %v, and the patch gave %v", sound, patched)
		}
	})
}
