package term

import (
	"fmt"
	"strings"
	"time"

	"github.com/pullwright/pullwright/internal/event"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/text"
)

// view is what the live area shows. It holds copies, because the run goes on changing its record.
type view struct {
	runID string
	tasks []taskRow

	working    event.Working
	since      time.Time
	firstToken time.Time
	tokens     int
	thinking   bool
	pull       event.Pulling
}

type taskRow struct {
	id, title   string
	status      record.Status
	corrections int
	seconds     float64
}

// update takes an event, and returns the lines that it leaves on the screen for good.
func (v *view) update(e event.Event, paint palette, live bool) []string {
	switch e := e.(type) {
	case event.Saved:
		first := v.runID == ""
		v.runID, v.tasks = e.Record.RunID, taskRows(e.Record)
		if first {
			return []string{paint.bold("run "+v.runID+":") + " " + text.Line(e.Record.Request.Title, 100)}
		}
	case event.Working:
		v.working, v.since, v.tokens, v.pull = e, time.Now(), 0, event.Pulling{}
		if !live && e.Model == "" {
			return []string{text.Line(e.What, 100)}
		}
	case event.Status:
		v.working, v.since, v.tokens = event.Working{What: e.Text, Model: e.Model}, time.Now(), 0
	case event.Progress:
		return []string{text.Line(e.Text, 300)}
	case event.Streamed:
		v.thinking = e.Thought
		if v.tokens++; v.tokens == 1 {
			v.firstToken = time.Now()
		}
	case event.Called:
		line := fmt.Sprintf("%s: %d tokens read, %d written%s in %s%s", text.Line(e.What, 100), e.Call.Tokens.Read, e.Call.Tokens.Written, thought(e.Call), clock(e.Call.Seconds), v.speed())
		v.working = event.Working{}
		return []string{paint.dim(line)}
	case event.Pulling:
		return v.pulling(e, live)
	default:
		return describe(e, paint)
	}
	return nil
}

func thought(call record.Call) string {
	switch {
	case call.Overthought:
		return fmt.Sprintf(" (%d thinking, which gave no answer, so it was asked again)", call.Tokens.Thinking)
	case call.Tokens.Thinking > 0:
		return fmt.Sprintf(" (%d thinking)", call.Tokens.Thinking)
	default:
		return ""
	}
}

func (v *view) pulling(e event.Pulling, live bool) []string {
	tenth := func(p event.Pulling) int64 { return p.Done * 10 / max(p.Total, 1) }
	news := e.Status != v.pull.Status || tenth(e) != tenth(v.pull)
	v.pull = e
	if e.Status == "success" {
		v.pull = event.Pulling{}
		return []string{"pulled " + text.Line(e.Model, 100)}
	}
	if news && !live {
		return []string{v.status()}
	}
	return nil
}

func taskRows(rec *record.Record) (rows []taskRow) {
	if len(rec.Results) == 0 {
		return nil
	}
	for _, task := range rec.CurrentTasks() {
		row := taskRow{id: text.Line(task.ID, 12), title: text.Line(task.Title, 44), status: "waiting"}
		if result := rec.Result(task.ID); result != nil {
			row.status, row.corrections, row.seconds = result.Status, result.Corrections(), result.Seconds()
		}
		rows = append(rows, row)
	}
	return rows
}

func (v *view) speed() string {
	if elapsed := time.Since(v.firstToken).Seconds(); v.tokens > 1 && elapsed >= 0.2 {
		return fmt.Sprintf(", %.1f tokens/s", float64(v.tokens-1)/elapsed)
	}
	return ""
}

// status says what the run is waiting for.
func (v *view) status() string {
	const barWidth = 24
	switch what, waited := text.Line(v.working.What, 60), clock(time.Since(v.since).Seconds()); {
	case v.pull.Total > 0:
		full := int(min(max(v.pull.Done, 0), v.pull.Total) * barWidth / v.pull.Total)
		return fmt.Sprintf("pulling %s [%s%s] %d of %d MB", text.Line(v.pull.Model, 60), strings.Repeat("#", full), strings.Repeat("-", barWidth-full), v.pull.Done>>20, v.pull.Total>>20)
	case v.pull.Model != "":
		return text.Line(v.pull.Model+": "+v.pull.Status, 100)
	case what == "":
		return ""
	case v.working.Model == "":
		return what + ", " + waited
	case v.tokens == 0:
		return what + ": the model is reading, " + waited
	case v.thinking:
		return fmt.Sprintf("%s: the model is thinking, %s%s, %s", what, text.Count(v.tokens, "token"), v.speed(), waited)
	default:
		return fmt.Sprintf("%s: %s%s, %s", what, text.Count(v.tokens, "token"), v.speed(), waited)
	}
}

// area is the task table and the status line.
func (v *view) area(paint palette) (lines []string) {
	for _, row := range v.tasks {
		line := fmt.Sprintf("  %-3s %s %-44s", row.id, paint.status(row.status, fmt.Sprintf("%-9s", row.status)), row.title)
		if row.seconds > 0 {
			line += paint.dim(" " + clock(row.seconds) + ", " + text.Count(row.corrections, "correction"))
		}
		lines = append(lines, line)
	}
	if status := v.status(); status != "" {
		spinner := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
		lines = append(lines, string(spinner[time.Now().UnixMilli()/frameEvery.Milliseconds()%int64(len(spinner))])+" "+status)
	}
	return lines
}

func (p palette) status(status record.Status, s string) string {
	switch status {
	case record.StatusPassed, record.StatusUnchanged:
		return p.good(s)
	case record.StatusFailed:
		return p.bad(s)
	case "waiting", record.StatusSkipped:
		return p.dim(s)
	default:
		return p.warn(s)
	}
}

func clock(seconds float64) string {
	return time.Duration(seconds * float64(time.Second)).Round(time.Second).String()
}
