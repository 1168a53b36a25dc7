package suite

import "testing"

func TestCovers(t *testing.T) {
	base := Result{All: true, Steps: []Step{{Name: "lint", Skipped: "not installed"}, {Name: "test"}}}
	lint := base.Steps[0]
	for name, c := range map[string]struct {
		now  Result
		want bool
	}{
		"asked for":          {Result{All: true}, true},
		"the same steps":     {Result{everyProject: true, Steps: base.Steps}, true},
		"a project left out": {Result{Steps: base.Steps}, false},
		"some packages":      {Result{everyProject: true, Steps: []Step{lint, {Name: "test", Only: []string{"a"}}}}, false},
		"no package":         {Result{everyProject: true, Steps: []Step{lint, {Name: "test", Skipped: "nothing changed"}}}, false},
		"a step is gone":     {Result{everyProject: true, Steps: []Step{lint}}, false},
	} {
		if got := c.now.Covers(base); got != c.want {
			t.Errorf("%s: Covers = %v, want %v", name, got, c.want)
		}
	}
}
