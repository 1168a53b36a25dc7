package report

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/text"
)

func problem(p *page, r *record.Record) {
	if c := r.Stage1().Refinement; r.Stage1().Direct {
		p.paragraph("The request was taken as it stands.")
	} else if c != nil {
		p.paragraph("%s", prose(c.CoreObjective))
		p.labelled("In scope", c.ScopeIn)
		p.labelled("Out of scope", c.ScopeOut)
		p.labelled("Constraints", c.Constraints)
		p.labelled("Assumptions", c.Assumptions)
	} else {
		p.paragraph("No statement of the problem was accepted.")
	}
	p.headed("Library rules", libraryRules(r))
	p.paragraph("**The request**")
	p.fence("text", text.Shorten(r.Request.Text, 12_000))
	for _, pass := range r.Planning[1:] {
		if pass.Note != "" {
			p.paragraph("Added later:")
			p.fence("text", pass.Note)
		}
	}
}

func libraryRules(r *record.Record) (lines []string) {
	line := func(prohibited bool, name, version string) string {
		if version != "" {
			version = " " + plain(version) + " or later"
		}
		return map[bool]string{false: "Required: ", true: "Prohibited: "}[prohibited] + code(name) + version
	}
	for i, rule := range slices.Concat(r.Settings.Libraries.Required, r.Settings.Libraries.Prohibited) {
		lines = append(lines, line(i >= len(r.Settings.Libraries.Required), rule.Name, rule.MinVersion))
	}
	for _, rule := range r.Libraries {
		lines = append(lines, line(rule.Prohibited, rule.Name, rule.MinVersion)+map[bool]string{false: ", by the request", true: ", by the request, and overruled"}[rule.Overruled])
	}
	return lines
}

func criticGist(r *record.Record) string {
	var scores []string
	for _, round := range r.Stage1().Rounds {
		if round.Critique != nil {
			scores = append(scores, fmt.Sprint(round.Critique.Score))
		}
	}
	if len(scores) == 0 {
		return "no score"
	}
	return "score " + strings.Join(scores, " → ")
}

func criticTrail(p *page, r *record.Record) {
	for i, pass := range r.Planning {
		if len(r.Planning) > 1 {
			p.paragraph("**Pass %d**", i+1)
		}
		if i > 0 && pass.Note == "" {
			p.paragraph("The statement stands, as only the plan is made again.")
			continue
		}
		if pass.Direct {
			p.paragraph("No critic was asked.")
			continue
		}
		if len(pass.Rounds) > 0 {
			roundsTable(p, pass.Rounds)
		}
		p.paragraph("%s", breakerLine(pass.Breaker))
		for _, round := range pass.Rounds {
			p.labelled(fmt.Sprintf("Round %d", round.Number), remarks(round))
		}
	}
}

func roundsTable(p *page, rounds []*record.Round) {
	var rows [][]string
	scored := false
	for _, round := range rounds {
		rules, score, change, rubric := "kept", "–", "–", []string{"–"}
		if len(round.Violations) > 0 {
			rules = fmt.Sprintf("%d broken", len(round.Violations))
		}
		if c := round.Critique; c != nil {
			score, rubric = fmt.Sprint(c.Score), nil
			for _, name := range dimensions(c) {
				rubric = append(rubric, fmt.Sprint(c.Rubric[name].Score))
			}
			if scored {
				change = fmt.Sprintf("%+d", round.Change)
			}
			scored = true
		}
		rows = append(rows, []string{
			fmt.Sprint(round.Number), strings.TrimSpace(plain(round.Source) + " " + code(round.Model)), rules,
			strings.Join(rubric, " / "), score, change, clock(round.At), fmt.Sprintf("%.0f", round.Seconds),
		})
	}
	p.table([]string{"Round", "From", "Rules", "Ambiguity / scope / constraints / assumptions", "Score", "Change", "Ended", "Seconds"}, rows)
}

// dimensions orders a rubric's keys: ours first, then any that a replaced prompt brought.
func dimensions(c *record.Critique) (names []string) {
	for name := range c.Rubric {
		names = append(names, name)
	}
	slices.SortFunc(names, func(a, b string) int {
		return cmp.Or(cmp.Compare(uint(slices.Index(record.Dimensions, a)), uint(slices.Index(record.Dimensions, b))), strings.Compare(a, b))
	})
	return names
}

func remarks(round *record.Round) (items []string) {
	for _, violation := range round.Violations {
		items = append(items, "Rule: "+violation.Message)
	}
	if round.Repeats > 0 {
		items = append(items, fmt.Sprintf("The same statement as in round %d, so not scored again.", round.Repeats))
	}
	if c := round.Critique; c != nil {
		for _, name := range dimensions(c) {
			items = append(items, strings.ReplaceAll(name, "_", " ")+": "+c.Rubric[name].Finding)
		}
		for _, feedback := range c.Feedback {
			items = append(items, "Feedback: "+feedback)
		}
	}
	return items
}

func breakerLine(b record.Breaker) string {
	line := "Circuit breaker: " + plain(b.State)
	if b.TripReason != "" {
		line += ", tripped by " + code(b.TripReason)
	}
	if b.Fallback != "" {
		line += ", fallback " + code(b.Fallback)
	}
	if b.FinalScore > 0 {
		line += fmt.Sprintf(", final score %d", b.FinalScore)
	}
	return line + "."
}

func plan(p *page, r *record.Record) {
	plans := r.Plans()
	if len(plans) == 0 {
		p.paragraph("No plan was made.")
		return
	}
	pass := plans[len(plans)-1]
	p.labelled("Design", r.Design().Lines())
	var rows [][]string
	for _, task := range r.Tasks() {
		description := strings.TrimSpace(task.Description + " " + task.Approach)
		rows = append(rows, []string{plain(task.ID), prose(task.Title), prose(description), codes(task.Files), plain(strings.Join(task.Dependencies, ", "))})
	}
	p.table([]string{"Task", "Title", "Description", "Files", "After"}, rows)
	if len(rows) > 1 {
		p.fence("mermaid", graph(r.Tasks()))
	}
	for i, earlier := range plans {
		var ids []string
		for _, task := range earlier.Plan.Tasks {
			ids = append(ids, task.ID)
		}
		if earlier.Stopped != "" {
			p.paragraph("Plan %d (%s) stopped at %s. Its commits stay.", i+1, plain(strings.Join(ids, ", ")), plain(earlier.Stopped))
		} else if i > 0 {
			p.paragraph("Plan %d (%s) is for the rest.", i+1, plain(strings.Join(ids, ", ")))
		}
	}
	p.bullets(listed([]listing{{"Failing tests that must pass", pass.Plan.MustPass}, {"Planning skills", pass.Plan.Skills}}))
	p.labelled("The planner's notes", pass.Plan.Notes)
	for i, revision := range r.Revisions {
		p.paragraph("Revision %d (tasks r%d-…): %s", i+1, i+1, plain(revision.Reason))
	}
	if pass.Checkpoint != "" {
		p.paragraph("Checkpoint: %s.", plain(pass.Checkpoint))
	}
	for i, faults := range pass.Plan.Rejected {
		p.labelled(fmt.Sprintf("Draft %d was sent back", i+1), faults)
	}
}

var notInLabel = regexp.MustCompile(`[^\pL\pN _.,:()/'-]`)

// graph draws the plan. Nodes are numbered, and labels keep only characters that mean nothing to Mermaid.
func graph(tasks []record.Task) string {
	lines := []string{"graph TD"}
	for i, task := range tasks {
		label := notInLabel.ReplaceAllStringFunc(text.Line(task.ID+": "+task.Title, 60), func(s string) string {
			return fmt.Sprintf("#%d;", []rune(s)[0])
		})
		lines = append(lines, fmt.Sprintf(`  n%d["%s"]`, i+1, label))
		for _, id := range task.Dependencies {
			if from := slices.IndexFunc(tasks, func(other record.Task) bool { return other.ID == id }); from >= 0 {
				lines = append(lines, fmt.Sprintf("  n%d --> n%d", from+1, i+1))
			}
		}
	}
	return strings.Join(lines, "\n")
}
