package llm

import (
	"cmp"

	"github.com/pullwright/pullwright/internal/settings"
)

const (
	// DefaultWindow is the context size, in tokens, of a user who has set none.
	DefaultWindow = 32768
	// smallParameters is the size from which a model counts as large.
	smallParameters = 4e9
)

// Facts are what a server says of a model. A number is 0 where the server does not tell.
type Facts struct {
	Parameters int64
	MaxWindow  int
	// ClosesTurn is set if the model's template cannot continue a reply that was begun for it.
	ClosesTurn bool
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
}

// NewProfile decides how to drive a model.
func NewProfile(model string, facts Facts, s settings.Settings) Profile {
	window := cmp.Or(s.Limits.ContextTokens, DefaultWindow)
	return Profile{
		Model:  model,
		Small:  s.ModelSize == settings.Small || s.ModelSize != settings.Large && facts.Parameters > 0 && facts.Parameters < smallParameters,
		Begin:  s.BeginReply && !facts.ClosesTurn,
		Window: min(window, cmp.Or(facts.MaxWindow, window)),
	}
}
