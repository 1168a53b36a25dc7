// Package settings lists everything that a user can set, with the defaults.
//
// The tags drive the loader. A key's variable is PULLWRIGHT_ and its path in capitals. `private` marks
// what a repository's file may not set and a record does not keep. Numbers must be positive unless
// `min` says otherwise.
package settings

import "time"

// Settings is the result of flags, variables, config files and defaults.
type Settings struct {
	Model       string      `yaml:"model" json:"model" required:"true"`
	Models      Models      `yaml:"models" json:"models"`
	Ollama      Ollama      `yaml:"ollama" json:"-" private:"true"`
	OpenAI      OpenAI      `yaml:"openai" json:"-" private:"true"`
	Parallel    int         `yaml:"parallel" json:"-" private:"true" max:"64"`
	Forge       Forge       `yaml:"forge" json:"-" private:"true"`
	Skills      []string    `yaml:"skills" json:"-" private:"true"`
	HomeSkills  bool        `yaml:"home_skills" json:"-" private:"true"`
	Sandbox     Sandbox     `yaml:"sandbox" json:"-" private:"true"`
	Test        string      `yaml:"test" json:"test,omitempty"`
	Lint        string      `yaml:"lint" json:"lint,omitempty"`
	Setup       string      `yaml:"setup" json:"setup,omitempty"`
	Projects    []Project   `yaml:"projects" json:"projects,omitempty"`
	Notes       string      `yaml:"notes" json:"notes,omitempty"`
	Protected   []string    `yaml:"protected" json:"protected,omitempty"`
	Fix         []Fix       `yaml:"fix" json:"fix,omitempty"`
	Generated   []string    `yaml:"generated" json:"generated,omitempty"`
	Templates   Templates   `yaml:"templates" json:"templates,omitzero"`
	Commit      Commit      `yaml:"commit" json:"commit,omitzero"`
	PullRequest PullRequest `yaml:"pull_request" json:"pull_request,omitzero"`
	Squash      string      `yaml:"squash" json:"squash,omitempty" oneof:"never task run"`
	Libraries   Libraries   `yaml:"libraries" json:"libraries,omitzero"`
	KnownIssues KnownIssues `yaml:"known_issues" json:"known_issues,omitzero"`
	References  bool        `yaml:"references" json:"references,omitempty"`
	Search      Search      `yaml:"search" json:"-" private:"true"`
	Effort      string      `yaml:"effort" json:"effort" oneof:"quick standard thorough"`
	WriteTests  string      `yaml:"write_tests" json:"write_tests" oneof:"auto always never"`
	Approve     bool        `yaml:"approve" json:"approve"`
	Review      bool        `yaml:"review" json:"review"`
	BeginReply  bool        `yaml:"begin_reply" json:"begin_reply"`
	ModelSize   string      `yaml:"model_size" json:"model_size,omitempty" oneof:"auto small large"`
	Think       string      `yaml:"think" json:"think,omitempty" oneof:"auto on off low medium high"`
	Seed        int         `yaml:"seed" json:"seed" min:"0"`
	Critic      Critic      `yaml:"critic" json:"critic"`
	Limits      Limits      `yaml:"limits" json:"limits"`
	Budget      Budget      `yaml:"budget" json:"-"`
	Lessons     bool        `yaml:"lessons" json:"lessons"`
	Timeouts    Timeouts    `yaml:"timeouts" json:"-"`
	Temperature Temperature `yaml:"temperature" json:"temperature"`
}

// Models overrides Settings.Model by role. Escalation is the stronger model of last resort.
type Models struct {
	Refiner    string `yaml:"refiner" json:"refiner,omitempty"`
	Critic     string `yaml:"critic" json:"critic,omitempty"`
	Planner    string `yaml:"planner" json:"planner,omitempty"`
	Coder      string `yaml:"coder" json:"coder,omitempty"`
	Reviewer   string `yaml:"reviewer" json:"reviewer,omitempty"`
	Escalation string `yaml:"escalation" json:"escalation,omitempty"`
}

// Ollama says where prompts go.
type Ollama struct {
	Host       string `yaml:"host"`
	APIKey     string `yaml:"api_key"`
	AllowCloud bool   `yaml:"allow_cloud"`
}

// OpenAI is the server for models whose names start with "openai:".
type OpenAI struct {
	URL    string `yaml:"url"`
	APIKey string `yaml:"api_key"`
}

// The values of Forge.Kind.
const (
	GitHub = "github"
	Gitea  = "gitea"
)

// Forge is the code host. Gitea stands for Forgejo too, and needs the URL.
type Forge struct {
	Kind string `yaml:"kind" oneof:"github gitea"`
	URL  string `yaml:"url"`
}

// The values of Sandbox.Mode, Settings.WriteTests and Settings.Think.
const (
	Auto     = "auto"
	Required = "required"
	On       = "on"
	Off      = "off"
	Always   = "always"
	Never    = "never"
)

// The values of Settings.ModelSize, beside Auto.
const (
	Small = "small"
	Large = "large"
)

// The values of Settings.Effort.
const (
	Quick    = "quick"
	Standard = "standard"
	Thorough = "thorough"
)

// Sandbox says what the repository's and the model's code may reach.
type Sandbox struct {
	Mode        string   `yaml:"mode" oneof:"auto required off"`
	Read        []string `yaml:"read"`
	Env         []string `yaml:"env"`
	Services    []string `yaml:"services"`
	MemoryMB    int      `yaml:"memory_mb"`
	Processes   int      `yaml:"processes"`
	OutputBytes int      `yaml:"output_bytes"`
}

// Project overrides the checks of one folder of a monorepo.
type Project struct {
	Path string `yaml:"path" json:"path" required:"true"`
	Test string `yaml:"test" json:"test,omitempty"`
	Lint string `yaml:"lint" json:"lint,omitempty"`
}

// Libraries are the rules on imports.
type Libraries struct {
	Required   []Library `yaml:"required" json:"required,omitempty"`
	Prohibited []Library `yaml:"prohibited" json:"prohibited,omitempty"`
}

// Library is one rule. In a file, a bare name stands for a rule with only a name.
type Library struct {
	Name       string   `yaml:"name" json:"name" required:"true"`
	MinVersion string   `yaml:"min_version" json:"min_version,omitempty"`
	Usage      string   `yaml:"usage" json:"usage,omitempty"`
	Reason     string   `yaml:"reason" json:"reason,omitempty"`
	Prohibited []string `yaml:"prohibited" json:"prohibited,omitempty"`
}

// Critic holds the numbers of the refinement loop and its circuit breaker.
type Critic struct {
	PassScore      int `yaml:"pass_score" json:"pass_score" max:"10"`
	MinDimension   int `yaml:"min_dimension" json:"min_dimension" max:"10"`
	RecoverScore   int `yaml:"recover_score" json:"recover_score" max:"10"`
	Rounds         int `yaml:"rounds" json:"rounds"`
	ObjectiveWords int `yaml:"objective_words" json:"objective_words"`
	Questions      int `yaml:"questions" json:"questions"`
}

// Limits bound every loop and every prompt. ContextTokens is 0 unless it is set: a model's profile has the size.
type Limits struct {
	Corrections     int `yaml:"corrections" json:"corrections"`
	Candidates      int `yaml:"candidates" json:"candidates" max:"100"`
	TestCorrections int `yaml:"test_corrections" json:"test_corrections"`
	Retries         int `yaml:"retries" json:"retries"`
	PlanAttempts    int `yaml:"plan_attempts" json:"plan_attempts"`
	Tasks           int `yaml:"tasks" json:"tasks"`
	Sections        int `yaml:"sections" json:"sections"`
	LocatedFiles    int `yaml:"located_files" json:"located_files"`
	ContextTokens   int `yaml:"context_tokens" json:"context_tokens"`
	ReplyTokens     int `yaml:"reply_tokens" json:"reply_tokens"`
	DataTokens      int `yaml:"data_tokens" json:"data_tokens"`
	ThinkTokens     int `yaml:"think_tokens" json:"think_tokens"`
	FileTokens      int `yaml:"file_tokens" json:"file_tokens"`
	Skills          int `yaml:"skills" json:"skills"`
	SkillTokens     int `yaml:"skill_tokens" json:"skill_tokens"`
}

// Budget is what a run may spend each time that it is started or resumed. Tokens are those read and written.
type Budget struct {
	Time   time.Duration `yaml:"time"`
	Tokens int           `yaml:"tokens"`
	Calls  int           `yaml:"calls"`
}

// Timeouts are generous because a CPU can read a long prompt for a quarter of an hour before it writes.
type Timeouts struct {
	FirstToken time.Duration `yaml:"first_token"`
	Idle       time.Duration `yaml:"idle"`
	Reply      time.Duration `yaml:"reply"`
	Check      time.Duration `yaml:"check"`
	// Rest is for the tests of a large suite that do not bear on the change.
	Rest time.Duration `yaml:"rest"`
}

// Temperature is sent with every call. Fresh is for a new draw after a stall. Think is the least for a call that
// thinks, as thinking at a low one tends to go round in circles.
type Temperature struct {
	Critic float64 `yaml:"critic" json:"critic" min:"0" max:"2"`
	Data   float64 `yaml:"data" json:"data" min:"0" max:"2"`
	Code   float64 `yaml:"code" json:"code" min:"0" max:"2"`
	Fresh  float64 `yaml:"fresh" json:"fresh" min:"0" max:"2"`
	Think  float64 `yaml:"think" json:"think" min:"0" max:"2"`
}

// Default returns the settings of a user who has set nothing.
func Default() Settings {
	return Settings{
		Model:      "qwen3.5:9b",
		Parallel:   1,
		Forge:      Forge{Kind: GitHub},
		Sandbox:    Sandbox{Mode: Auto, MemoryMB: 8192, Processes: 1024, OutputBytes: 32 << 20},
		Effort:     Standard,
		WriteTests: Auto,
		References: true,
		Search:     Search{Queries: 3, Timeout: 20 * time.Second},
		Review:     true,
		BeginReply: true,
		ModelSize:  Auto,
		Think:      Auto,
		HomeSkills: true,
		Seed:       1,
		Critic:     Critic{PassScore: 8, MinDimension: 5, RecoverScore: 6, Rounds: 3, ObjectiveWords: 5, Questions: 5},
		Limits: Limits{
			Corrections: 3, Candidates: 8, TestCorrections: 1, Retries: 3, PlanAttempts: 3, Tasks: 8, Sections: 80, LocatedFiles: 16,
			ReplyTokens: 4096, DataTokens: 2048, ThinkTokens: 8192, FileTokens: 4000,
			Skills: 12, SkillTokens: 1500,
		},
		Budget:      Budget{Time: 12 * time.Hour, Tokens: 2_000_000, Calls: 400},
		Lessons:     true,
		Timeouts:    Timeouts{FirstToken: 40 * time.Minute, Idle: 3 * time.Minute, Reply: 90 * time.Minute, Check: 10 * time.Minute, Rest: 2 * time.Minute},
		Temperature: Temperature{Critic: 0, Data: 0.1, Code: 0.2, Fresh: 0.7, Think: 0.6},
	}
}
