package settings

// Fix is a formatter or a generator. It may change the run's own files, and those that Paths covers.
// In a file, a bare command stands for a Fix with no paths.
type Fix struct {
	Run   string   `yaml:"run" json:"run" required:"true"`
	Paths []string `yaml:"paths" json:"paths,omitempty"`
}

// Templates word what a run leaves behind. An empty one is the default.
type Templates struct {
	Subject string `yaml:"subject" json:"subject,omitempty"`
	Branch  string `yaml:"branch" json:"branch,omitempty"`
	Title   string `yaml:"title" json:"title,omitempty"`
}

// Commit says how commits are worded and signed. Conventional is Auto if it is empty.
type Commit struct {
	Conventional string `yaml:"conventional" json:"conventional,omitempty" oneof:"auto always never"`
	Author       string `yaml:"author" json:"author,omitempty"`
	SignOff      bool   `yaml:"sign_off" json:"sign_off,omitempty"`
	SigningKey   string `yaml:"signing_key" json:"-" private:"true"`
}

// PullRequest is what a new pull request gets. Template is a path, Off, or "" for wherever GitHub looks.
type PullRequest struct {
	Reviewers []string `yaml:"reviewers" json:"reviewers,omitempty"`
	Labels    []string `yaml:"labels" json:"labels,omitempty"`
	Template  string   `yaml:"template" json:"template,omitempty"`
}

// The values of Settings.Squash that do something.
const (
	SquashTask = "task"
	SquashRun  = "run"
)
