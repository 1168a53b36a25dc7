package record

// The values of Lookup.Kind.
const (
	LookupInstalled = "installed"
	LookupSearch    = "search"
)

// Lookup is an API that was read from an installed package, or a web search. Calls are the keys of the
// model calls whose prompts got its Text.
type Lookup struct {
	Kind     string   `json:"kind"`
	Language string   `json:"language"`
	Query    string   `json:"query"`
	Text     string   `json:"text,omitempty"`
	Sources  []string `json:"sources,omitempty"`
	Error    string   `json:"error,omitempty"`
	Calls    []string `json:"calls,omitempty"`
}
