package models

import (
	"fmt"
	"strings"

	"github.com/pullwright/pullwright/internal/model"
	"github.com/pullwright/pullwright/internal/settings"
)

// ProfileText gives each value of a model's profile, with its reason.
func ProfileText(name string, facts model.Facts, s settings.Settings) string {
	profile, why := model.NewProfile(name, facts, s)
	if s.Limits.ContextTokens == 0 && !strings.HasPrefix(name, model.OpenAIPrefix) {
		why.Window += "; a run takes less if that does not load, or does not fit the GPU"
	}
	if profile.Level != model.Off {
		why.Thinking += fmt.Sprintf("; up to %d tokens (limits.think_tokens)", s.Limits.ThinkTokens)
	}
	return strings.Join([]string{
		fmt.Sprintf("%s, with a context of %d tokens", name, profile.Window),
		"size: " + why.Size,
		"context: " + why.Window,
		"thinking: " + why.Thinking,
		"begun replies: " + why.Begin,
		"sampling: no penalties, as they punish copying code, except after a reply that repeated itself",
	}, "\n")
}

// RoleText says how a role's calls think and sample.
func RoleText(role settings.Role, profile model.Profile, s settings.Settings) string {
	calls := func(correction bool) string {
		level := profile.LevelFor(role, correction)
		temperature, key := s.Temperature.For(role)
		if level != profile.LeastLevel && s.Temperature.Think > temperature {
			temperature, key = s.Temperature.Think, "temperature.think"
		}
		return fmt.Sprintf("thinking %s, temperature %g (%s)", level, temperature, key)
	}
	said := profile.Model + ": " + calls(false)
	if role == settings.RoleCoder && calls(true) != calls(false) {
		said += "; for a correction, " + calls(true)
	}
	return said
}
