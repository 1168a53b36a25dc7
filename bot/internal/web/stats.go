package web

import (
	"net/http"
	"slices"
	"time"

	"github.com/pullwright/pullwright/bot/internal/stats"
	"github.com/pullwright/pullwright/internal/record"
)

const chartDays = 30

// endings are the verdicts and the outcomes of runs that have none, in the order that they are stacked.
var endings = []string{
	string(record.VerdictPassed), string(record.VerdictUnproven), string(record.VerdictUntested), stats.Planned, string(record.NeedsInput),
	string(record.VerdictIncomplete), string(record.VerdictFailed), string(record.Errored), string(record.Interrupted), stats.Unfinished, string(record.Running),
}

type statsView struct {
	*listing
	stats.Stats
	Days    []day
	Busiest int
	// Shown adds up the runs of Days.
	Shown *stats.Row
}

type day struct {
	Date  time.Time
	Label bool
	*stats.Row
}

// share is one part of a stacked bar. From and Size are percentages of the bar's axis.
type share struct {
	Outcome    string
	Runs       int
	From, Size float64
}

func (s *site) stats(w http.ResponseWriter, r *http.Request) {
	l, err := s.list("stats", r.FormValue("repo"))
	if err != nil {
		fail(w, http.StatusNotFound, err)
		return
	}
	var runs []stats.Run
	var last time.Time
	byDay := map[time.Time][]stats.Run{}
	for _, row := range l.Rows {
		date := row.StartedAt.UTC().Truncate(24 * time.Hour)
		run := stats.Run{Digest: row.Digest, Live: row.Live != nil}
		if runs, byDay[date] = append(runs, run), append(byDay[date], run); date.After(last) {
			last = date
		}
	}
	v := &statsView{listing: l, Stats: stats.Of(runs)}
	for back := chartDays - 1; back >= 0; back-- {
		date := last.AddDate(0, 0, -back)
		v.Days, v.Busiest = append(v.Days, day{date, back%7 == 0, stats.Of(byDay[date]).Total}), max(v.Busiest, len(byDay[date]))
	}
	v.Shown = stats.Of(slices.DeleteFunc(runs, func(run stats.Run) bool { return run.StartedAt.Before(v.Days[0].Date) })).Total
	render(w, r, "stats", v)
}

// Stack divides a row's runs by how they ended, on an axis that ends at most.
func (*statsView) Stack(row *stats.Row, most int) (shares []share) {
	below := 0
	for _, ending := range endings {
		n := row.Verdicts[ending]
		if ending != string(record.Passed) && ending != string(record.Failed) { // the verdicts divide these two outcomes
			n += row.Outcomes[ending]
		}
		if n > 0 {
			shares, below = append(shares, share{ending, n, percent(below, most), percent(n, most)}), below+n
		}
	}
	return shares
}

type statsGroup struct {
	Name string
	Rows []*stats.Row
}

func (v *statsView) Groups() []statsGroup {
	return []statsGroup{{"model", v.Models}, {"skill", v.Skills}, {"error pattern", v.Patterns}}
}
