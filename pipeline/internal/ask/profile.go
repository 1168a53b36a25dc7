package ask

import (
	"context"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/event"
	"github.com/pullwright/pullwright/internal/model"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/settings"
)

// before returns the record's calls that came before q. What is decided about q depends only on those, so a replay or
// a resumed run, whose record already holds later calls, decides as the first run did.
func (a *Asker) before(q Question) []record.Call {
	calls := a.run.Record.Calls
	if a.run.Replaying {
		calls = calls[:a.replayed]
	}
	asked := func(c record.Call) bool { return c.Key == q.Key || strings.HasPrefix(c.Key, q.Key+"/") } // Data numbers its tries
	if i := slices.IndexFunc(calls, asked); i >= 0 {
		return calls[:i]
	}
	return calls
}

// Profile returns how the model that answers q is driven. A question that the record has a call for gets the profile
// that it was asked with, and needs no server.
func (a *Asker) Profile(ctx context.Context, q Question) (model.Profile, error) {
	name, at := a.Model(q), len(a.before(q))
	if a.run.Replaying || at < len(a.run.Record.Calls) {
		if profile, found := a.recordedProfile(name, at); found || a.run.Replaying {
			return profile, nil
		}
	}
	if ready := a.loaded[name]; ready != nil {
		return ready.profile, nil
	}
	return a.load(ctx, name)
}

// load settles a model's profile for the rest of the run, and records it.
func (a *Asker) load(ctx context.Context, name string) (model.Profile, error) {
	s, rec := a.run.Settings, a.run.Record
	facts, err := a.server.Describe(ctx, name)
	if err != nil {
		return model.Profile{}, err
	}
	profile, _ := model.NewProfile(name, facts, s)
	earlier, resumed := a.recordedProfile(name, len(rec.Calls))
	mayShrink := s.Limits.ContextTokens == 0
	if resumed && mayShrink {
		profile.Window = min(profile.Window, earlier.Window)
	}
	for _, warning := range facts.Warnings {
		a.run.Emit(event.Notice{Text: warning})
	}
	if len(facts.Levels) == 0 && s.Think != settings.Off && s.Think != settings.Auto {
		a.run.Notice("The setting think is %s, and %s cannot think, so it answers without.", s.Think, name)
	}
	a.run.Emit(event.Working{What: "loading " + name})
	loaded, err := a.server.Load(ctx, name, profile.Window, mayShrink)
	if err != nil {
		return model.Profile{}, err
	}
	if loaded.Window < profile.Window {
		a.run.Notice("%s gets a context of %d tokens, because %s. Set limits.context_tokens to choose the size.", name, loaded.Window, loaded.Why)
		profile.Window = loaded.Window
	}
	if !resumed || earlier != profile {
		rec.Profiles = append(rec.Profiles, record.Profile{Profile: profile, FromCall: len(rec.Calls)})
	}
	a.loaded[name] = &loadedModel{profile: profile, onCPU: loaded.OnCPU, readRate: loaded.ReadRate}
	return profile, nil
}

// recordedProfile returns the profile that was in force for the call at a position. Calls from before records kept
// profiles have only their context size. If the record has nothing, the profile is that of an unknown model.
func (a *Asker) recordedProfile(name string, at int) (_ model.Profile, found bool) {
	rec := a.run.Record
	for _, p := range slices.Backward(rec.Profiles) {
		if p.Model == name && p.FromCall <= at {
			return p.Profile, true
		}
	}
	profile, _ := model.NewProfile(name, model.Facts{}, a.run.Settings)
	first := slices.IndexFunc(rec.Calls, func(c record.Call) bool { return c.Model == name })
	if i := slices.IndexFunc(rec.Profiles, func(p record.Profile) bool { return p.Model == name }); i >= 0 && (first < 0 || first >= rec.Profiles[i].FromCall) {
		return rec.Profiles[i].Profile, true
	}
	if first >= 0 && rec.Calls[first].Window > 0 {
		profile.Window = rec.Calls[first].Window
	}
	return profile, first >= 0
}
