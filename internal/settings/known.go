package settings

// KnownIssues adds to the built-in error patterns, and turns some off.
type KnownIssues struct {
	Files  []string `yaml:"files" json:"-" private:"true"`
	Ignore []string `yaml:"ignore" json:"ignore,omitempty"`
}
