package run

import (
	"github.com/pullwright/pullwright/internal/settings"
	"github.com/pullwright/pullwright/pipeline/internal/libraries"
)

// Libraries returns the library rules in force.
func (r *Run) Libraries() libraries.Rules {
	return libraries.Rules{Required: rules(r.Settings.Libraries.Required), Prohibited: rules(r.Settings.Libraries.Prohibited)}
}

func rules(from []settings.Library) (to []libraries.Rule) {
	for _, l := range from {
		to = append(to, libraries.Rule{Name: l.Name, MinVersion: l.MinVersion, Usage: l.Usage, Reason: l.Reason, Prohibited: l.Prohibited})
	}
	return to
}
