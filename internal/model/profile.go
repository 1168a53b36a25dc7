package model

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/settings"
)

const (
	// DefaultWindow is the context size, in tokens, of a user who has set none.
	DefaultWindow = 32768
	// smallParameters is the size from which a model counts as large.
	smallParameters = 4e9
)

// The levels of thinking that a model without named ones has.
const (
	Off = settings.Off
	On  = settings.On
)

// The values of Profile.Thinks.
const (
	Never     = "never"
	Sometimes = "plan_and_corrections"
	Always    = "always"
)

// Facts are what a server says of a model. A number is 0 where the server does not tell.
type Facts struct {
	Parameters int64
	MaxWindow  int
	// Levels are the levels of thinking that the model offers, the least first. There are none if it cannot think.
	Levels []string
	// LevelsGuessed is set if the server does not tell them.
	LevelsGuessed bool
	// NoBegin says why no reply can be begun for the model, if so.
	NoBegin string
	// Warnings name what will not work well with this server and these settings.
	Warnings []string
}

// Profile is how a run drives one model: the server's facts, overridden by the settings.
type Profile struct {
	Model string `json:"model"`
	// Small is set for a model under 4 billion parameters. An unknown size counts as large.
	Small bool `json:"small"`
	// Begin is set if a reply may be begun for the model.
	Begin bool `json:"begin_reply"`
	// Window is the context size, in tokens.
	Window int `json:"context_tokens"`
	// Thinks says which calls think at Level. The others think at LeastLevel, which is Off if the model allows that.
	Thinks     string `json:"thinks"`
	Level      string `json:"think_level"`
	LeastLevel string `json:"least_think_level"`
}

// Reasons has each value of a Profile in words, with its cause.
type Reasons struct{ Size, Window, Thinking, Begin string }

// NewProfile decides how to drive a model.
func NewProfile(model string, facts Facts, s settings.Settings) (Profile, Reasons) {
	p := Profile{Model: model}
	var why Reasons
	p.Small, why.Size = sizeClass(facts, s)
	p.Window, why.Window = window(facts, s)
	why.Thinking = p.chooseThinking(facts, s)
	switch {
	case !s.BeginReply:
		why.Begin = "no, as begin_reply is false"
	case p.Thinks == Always || p.LeastLevel != Off:
		why.Begin = "no, as the model thinks before each reply"
	case facts.NoBegin != "":
		why.Begin = "no, as " + facts.NoBegin
	default:
		p.Begin, why.Begin = true, "allowed, as nothing in the model's template is known to prevent it"
	}
	return p, why
}

func sizeClass(facts Facts, s settings.Settings) (small bool, why string) {
	switch billions := float64(facts.Parameters) / 1e9; {
	case s.ModelSize == settings.Small || s.ModelSize == settings.Large:
		return s.ModelSize == settings.Small, s.ModelSize + ", as model_size says"
	case facts.Parameters <= 0:
		return false, "large, as the server does not tell the size"
	case facts.Parameters < smallParameters:
		return true, fmt.Sprintf("small, as %.3g billion parameters are under 4", billions)
	default:
		return false, fmt.Sprintf("large, as it has %.3g billion parameters", billions)
	}
}

func window(facts Facts, s settings.Settings) (tokens int, why string) {
	switch wanted := cmp.Or(s.Limits.ContextTokens, DefaultWindow); {
	case facts.MaxWindow > 0 && facts.MaxWindow < wanted:
		return facts.MaxWindow, fmt.Sprintf("%d tokens, the most that the server allows this model", facts.MaxWindow)
	case s.Limits.ContextTokens > 0:
		return wanted, fmt.Sprintf("%d tokens, as limits.context_tokens says", wanted)
	default:
		return wanted, fmt.Sprintf("%d tokens, as limits.context_tokens is not set", wanted)
	}
}

func (p *Profile) chooseThinking(facts Facts, s settings.Settings) (why string) {
	p.Thinks, p.Level, p.LeastLevel = Never, Off, Off
	offered := slices.DeleteFunc(slices.Clone(facts.Levels), func(level string) bool { return level == Off })
	if len(offered) == 0 {
		return "off, as the model cannot think"
	}
	p.Level, p.LeastLevel = facts.Levels[0], facts.Levels[0]
	think := cmp.Or(s.Think, settings.Auto)
	switch {
	case think == Off:
		why = "off, as think is off"
	case think == settings.Auto && p.Small:
		why = "off, as think is auto and the model is small"
	case think == settings.Auto:
		p.Thinks, p.Level = Sometimes, nearestLevel(On, offered)
		why = p.Level + " for the plan and for corrections, as think is auto"
	default:
		p.Thinks, p.Level = Always, nearestLevel(think, offered)
		why = p.Level + " for every call, as think is " + think
		if p.Level != think {
			why += " and the model offers " + strings.Join(facts.Levels, ", ")
		}
	}
	if p.LeastLevel != Off && p.Thinks != Always {
		why += "; the model cannot stop thinking, so off means " + p.LeastLevel
	}
	if facts.LevelsGuessed && p.Thinks != Never {
		why += "; the server does not tell whether the model can think"
	}
	return why
}

// nearestLevel picks one of a model's levels for a value of the think setting.
func nearestLevel(wanted string, offered []string) string {
	switch {
	case slices.Contains(offered, wanted):
		return wanted
	case slices.Contains(offered, On):
		return On
	case wanted == "low":
		return offered[0]
	case wanted == "high":
		return offered[len(offered)-1]
	default:
		return offered[(len(offered)-1)/2]
	}
}

// LevelFor returns the level at which a call thinks.
func (p Profile) LevelFor(role settings.Role, correction bool) string {
	if p.Thinks == Always || p.Thinks == Sometimes && (correction || role == settings.RolePlanner) {
		return p.Level
	}
	return p.LeastLevel
}
