package audit

// Forge ties a run to an issue and its pull request.
type Forge struct {
	Issue int `json:"issue,omitempty"`
}
