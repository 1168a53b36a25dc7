package settings

import "time"

// KnownIssues adds to the built-in error patterns, and turns some off.
type KnownIssues struct {
	Files  []string `yaml:"files" json:"-" private:"true"`
	Ignore []string `yaml:"ignore" json:"ignore,omitempty"`
}

// Search is a SearXNG server. Without a URL, nothing is searched.
type Search struct {
	URL     string        `yaml:"url"`
	Queries int           `yaml:"queries"`
	Timeout time.Duration `yaml:"timeout"`
}
