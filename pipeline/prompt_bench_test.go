package pipeline

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/event"
	"github.com/pullwright/pullwright/internal/model"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/settings"
	"github.com/pullwright/pullwright/pipeline/internal/implement"
	"github.com/pullwright/pullwright/pipeline/internal/plan"
	"github.com/pullwright/pullwright/skills"
)

// solvedIssue is one line of the file in PULLWRIGHT_ISSUES. Lines are those of File that the real fix touched.
type solvedIssue struct {
	ID      string   `json:"instance_id"`
	Repo    string   `json:"repo"`
	Commit  string   `json:"base_commit"`
	Request string   `json:"problem_statement"`
	Files   []string `json:"gold_files"`
	Lines   []int    `json:"gold_lines"`
}

// knowingPlanner plans the right file if its prompt offers that, and keeps the coder's first prompt.
type knowingPlanner struct {
	right, other string
	offered      bool
	first        string
}

var errPrompted = errors.New("the coder has its prompt")

func (*knowingPlanner) Describe(context.Context, string) (model.Facts, error) {
	return model.Facts{}, nil
}

func (*knowingPlanner) Load(_ context.Context, _ string, window int, _ bool) (model.Loaded, error) {
	return model.Loaded{Window: window}, nil
}

func (p *knowingPlanner) Chat(_ context.Context, req model.Request, _ func(model.Piece)) (model.Reply, error) {
	if req.Schema == nil {
		p.first = req.System + req.User
		return model.Reply{}, errPrompted
	}
	_, shown, _ := strings.Cut(req.User, "**Statement**")
	file := p.other
	if p.offered = strings.Contains(shown, p.right); p.offered {
		file = p.right
	}
	reply := fmt.Sprintf(`{"tasks": [{"task_id": "t1", "title": "Fix the issue", "description": "Do what the request asks.", "files": [%q]}]}`, file)
	return model.Reply{Text: reply, Ending: model.Complete}, nil
}

// BenchmarkFirstPrompt measures how often the coder's first prompt holds the lines that a real fix changed.
// PULLWRIGHT_CLONES is a folder with a clone of each repository, as OWNER/NAME. docs/figures.md has the method.
func BenchmarkFirstPrompt(b *testing.B) {
	data, err := os.ReadFile(os.Getenv("PULLWRIGHT_ISSUES"))
	if err != nil {
		b.Skip("set PULLWRIGHT_ISSUES and PULLWRIGHT_CLONES")
	}
	for part, name := range []string{"tune", "check"} {
		b.Run(name, func(b *testing.B) {
			var sizes []int
			var offered, held float64
			for line := range strings.Lines(string(data)) {
				var issue solvedIssue
				if err := json.Unmarshal([]byte(line), &issue); err != nil {
					b.Fatal(err)
				}
				if int(sha256.Sum256([]byte(issue.ID))[0]%2) != part {
					continue
				}
				planner, source := firstPrompt(b, issue)
				if sizes = append(sizes, len([]rune(planner.first))); planner.offered {
					offered++
				}
				if planner.offered && holdsLines(planner.first, strings.Split(source, "\n"), issue.Lines) {
					held++
				}
			}
			slices.Sort(sizes)
			b.ReportMetric(float64(len(sizes)), "issues")
			b.ReportMetric(offered, "offered")
			b.ReportMetric(held, "held")
			b.ReportMetric(float64(sizes[len(sizes)/2]), "median-chars")
			b.ReportMetric(0, "ns/op")
		})
	}
}

// holdsLines looks for each line together with one of its neighbours, as a line such as "else:" is found anywhere.
func holdsLines(prompt string, source []string, lines []int) bool {
	return !slices.ContainsFunc(lines, func(n int) bool {
		return !strings.Contains(prompt, strings.Join(source[max(n-2, 0):n], "\n")) && !strings.Contains(prompt, strings.Join(source[max(n-1, 0):min(n+1, len(source))], "\n"))
	})
}

func firstPrompt(b *testing.B, issue solvedIssue) (planner *knowingPlanner, source string) {
	must := func(err error) {
		if err != nil {
			b.Fatal(issue.ID, ": ", err)
		}
	}
	clone, err := gitops.Open(filepath.Join(os.Getenv("PULLWRIGHT_CLONES"), issue.Repo))
	must(err)
	defer clone.Close()
	planner = &knowingPlanner{right: issue.Files[0]}
	job := Job{Settings: settings.Default(), Server: planner, Emit: func(event.Event) {}}
	job.Settings.WriteTests, job.Settings.References = settings.Never, false
	job.Repo, err = clone.Shadow(b.TempDir())
	must(err)
	defer job.Repo.Close()
	job.Skills, _, err = skills.Load(nil)
	must(err)
	title, _, _ := strings.Cut(issue.Request, "\n")
	rec := &record.Record{
		RunID: "00000000", Base: issue.Commit, Request: record.Request{Title: title, Text: issue.Request}, Baseline: &record.Baseline{},
		Planning: []*record.Planning{{Refinement: &record.Refinement{CoreObjective: title}}},
	}
	ctx, job, done := metered(b.Context(), job)
	defer done()
	s, err := open(job, rec, "")
	must(err)
	defer s.checker.Close()
	must(s.survey(ctx))
	planner.other = rec.Context.Located[0].Path
	must(plan.Advance(ctx, s.run, s.asker, s.index))
	builder, err := implement.New(s.run, s.asker, s.checker, s.index)
	must(err)
	if err := builder.Build(ctx); !errors.Is(err, errPrompted) {
		b.Fatal(issue.ID, ": the coder was not asked: ", err)
	}
	data, err := s.run.Base.Read(issue.Files[0])
	must(err)
	return planner, string(data)
}
