package settings

import "time"

// Search is a SearXNG server. Without a URL, nothing is searched.
type Search struct {
	URL     string        `yaml:"url"`
	Queries int           `yaml:"queries"`
	Timeout time.Duration `yaml:"timeout"`
}
