package run

import (
	"fmt"
	"slices"

	"github.com/pullwright/pullwright/internal/settings"
	"github.com/pullwright/pullwright/pipeline/internal/libraries"
)

// Libraries returns the library rules in force: those of the settings, then the request's.
func (r *Run) Libraries() libraries.Rules {
	standing, asked := r.StandingLibraries(), r.AskedLibraries()
	return libraries.Rules{Required: append(standing.Required, asked.Required...), Prohibited: append(standing.Prohibited, asked.Prohibited...)}
}

// StandingLibraries returns the rules of the settings.
func (r *Run) StandingLibraries() libraries.Rules {
	return libraries.Rules{Required: rules(r.Settings.Libraries.Required), Prohibited: rules(r.Settings.Libraries.Prohibited)}
}

// AskedLibraries returns the request's rules that are in force. They are known only after planning.
func (r *Run) AskedLibraries() (all libraries.Rules) {
	for _, asked := range r.Record.Libraries {
		switch rule := (libraries.Rule{Name: asked.Name, MinVersion: asked.MinVersion, Present: !asked.New}); {
		case asked.Overruled || asked.Unapproved:
		case asked.Prohibited:
			all.Prohibited = append(all.Prohibited, rule)
		default:
			all.Required = append(all.Required, rule)
		}
	}
	return all
}

// CheckInstall refuses to download a library that only a fetched record names.
func (r *Run) CheckInstall(missing []libraries.Rule) error {
	for _, rule := range missing {
		if r.Fetched && !slices.ContainsFunc(r.Settings.Libraries.Required, func(l settings.Library) bool { return libraries.Same(l.Name, rule.Name) }) {
			return fmt.Errorf("this run comes from another clone and adds the library %.200q: if you trust that, pass --set libraries.required=NAME", rule.Name)
		}
	}
	return nil
}

func rules(from []settings.Library) (to []libraries.Rule) {
	for _, l := range from {
		to = append(to, libraries.Rule{Name: l.Name, MinVersion: l.MinVersion, Usage: l.Usage, Reason: l.Reason, Prohibited: l.Prohibited})
	}
	return to
}
