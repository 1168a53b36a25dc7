package ask

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/audit"
	"github.com/pullwright/pullwright/internal/llm"
)

// position returns how many of the record's calls came before q. What is decided about q depends only on those, so a
// replay or a resumed run, whose record already holds later calls, decides as the first run did.
func (a *Asker) position(q Question) int {
	asked := func(c audit.Call) bool { return c.Key == q.Key || strings.HasPrefix(c.Key, q.Key+"/") } // Data numbers its tries
	if i := slices.IndexFunc(a.run.Record.Calls, asked); i >= 0 {
		return i
	}
	return a.reached
}

// Profile returns how the model that answers q is driven. A question that the record has a call for gets the profile
// that it was asked with, and needs no server.
func (a *Asker) Profile(ctx context.Context, q Question) (llm.Profile, error) {
	model, at := a.Model(q), a.position(q)
	if a.run.Replaying || at < len(a.run.Record.Calls) {
		if profile, found := a.recordedProfile(model, at); found {
			return profile, nil
		}
		if profile, found := a.profileFromCalls(model); found || a.run.Replaying {
			return profile, nil
		}
	}
	if profile, found := a.profiles[model]; found {
		return profile, nil
	}
	profile, err := a.describe(ctx, model)
	if err != nil {
		return profile, err
	}
	record := a.run.Record
	if last, _ := a.recordedProfile(model, len(record.Calls)); last != profile {
		record.Profiles = append(record.Profiles, audit.Profile{Profile: profile, FromCall: len(record.Calls)})
	}
	a.profiles[model] = profile
	return profile, nil
}

// describe is today's profile of a model, without loading it.
func (a *Asker) describe(ctx context.Context, model string) (llm.Profile, error) {
	facts, err := a.server.Describe(ctx, model)
	return llm.NewProfile(model, facts, a.run.Settings), err
}

// recordedProfile returns the profile that was in force for the call at a position.
func (a *Asker) recordedProfile(model string, at int) (llm.Profile, bool) {
	for _, p := range slices.Backward(a.run.Record.Profiles) {
		if p.Model == model && p.FromCall <= at {
			return p.Profile, true
		}
	}
	return llm.Profile{}, false
}

// profileFromCalls is for a record that keeps no profiles. Its calls have the context size.
func (a *Asker) profileFromCalls(model string) (_ llm.Profile, found bool) {
	profile := llm.NewProfile(model, llm.Facts{}, a.run.Settings)
	for _, call := range a.run.Record.Calls {
		if call.Model == model {
			profile.Window, found = cmp.Or(max(call.Window, 0), profile.Window), true
		}
	}
	return profile, found
}
