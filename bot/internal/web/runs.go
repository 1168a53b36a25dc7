package web

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/text"
)

const (
	runsPerPage = 50
	// mostReasons is how many records' reasons are remembered.
	mostReasons = 2000
)

// The groups that the list can be narrowed to. The first two also come first in it.
const (
	groupWaiting = "waiting"
	groupRunning = "running"
	groupPassed  = "passed"
	groupFailed  = "failed"
	groupOther   = "other"
)

var groups = []string{groupWaiting, groupRunning, groupPassed, groupFailed, groupOther}

func (r row) group() string {
	switch {
	case r.Live != nil:
		return groupRunning
	case r.waitsForPerson(r.outline):
		return groupWaiting
	case !r.outline.Finished() || r.outline.Unpublished():
		return groupOther
	case r.Outcome == record.Passed:
		return groupPassed
	}
	return groupFailed
}

// matches reports whether each word is in the run's title, id, repository, state, model or numbers.
func (r row) matches(words []string) bool {
	if len(words) == 0 {
		return true
	}
	about := fmt.Sprint(r.Title(), " ", r.RunID, " ", r.Repo, " ", r.state(r.outline), " ", r.Model())
	if f := r.Forge; f != nil {
		about += fmt.Sprintf(" #%d #%d", f.Issue, f.PullRequest)
	}
	about = strings.ToLower(about)
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(about, word) })
}

type groupCount struct {
	Name string
	Runs int
}

type runsView struct {
	*listing
	Health []Health
	Queue  *queueView
	Served bool
	// All counts the runs, and Total those that the search and the group leave.
	All, Total     int
	Search, Group  string
	Groups         []groupCount
	Earlier, Later string
}

func (s *site) runs(w http.ResponseWriter, r *http.Request) {
	l, err := s.list("runs", r.FormValue("repo"))
	if err != nil {
		fail(w, http.StatusNotFound, err)
		return
	}
	v := &runsView{listing: l, Health: s.health(), Served: s.Queue != nil, All: len(l.Rows), Search: text.Line(r.FormValue("q"), 200)}
	if jobs, err := s.jobs(r.Context()); err != nil {
		v.Warnings = append(v.Warnings, "The queue cannot be read: "+err.Error())
	} else if v.Served {
		l.attach(jobs)
		v.Queue = newQueueView(jobs, l)
	}
	v.narrow(r.FormValue("show"))
	page, _ := strconv.Atoi(r.FormValue("page")) // anything else is the first page
	v.turnTo(page)
	for i, row := range l.Rows {
		l.Rows[i].Status = row.status(row.outline, s.reason(l.folders[row.Repo], row.Commit))
		l.Rows[i].Links = s.forgeLinks(row.outline.Forge, row.Request.Issue)
	}
	render(w, r, "runs", v)
}

// narrow applies the search and the group, and puts the runs that wait for a person first, then those at work.
func (v *runsView) narrow(group string) {
	words, byGroup := strings.Fields(strings.ToLower(v.Search)), map[string]int{}
	v.Rows = slices.DeleteFunc(v.Rows, func(r row) bool { return !r.matches(words) })
	for _, r := range v.Rows {
		byGroup[r.group()]++
	}
	for _, name := range groups {
		if byGroup[name] > 0 || name == group {
			v.Groups = append(v.Groups, groupCount{name, byGroup[name]})
		}
	}
	if slices.Contains(groups, group) {
		v.Group, v.Rows = group, slices.DeleteFunc(v.Rows, func(r row) bool { return r.group() != group })
	}
	rank := func(r row) int { return min(slices.Index(groups, r.group()), slices.Index(groups, groupPassed)) }
	slices.SortStableFunc(v.Rows, func(a, b row) int { return rank(a) - rank(b) })
	v.Total = len(v.Rows)
}

func (v *runsView) turnTo(page int) {
	last := max(v.Total-1, 0)/runsPerPage + 1
	if page = min(max(page, 1), last); page > 1 {
		v.Earlier = strconv.Itoa(page - 1)
	}
	if page < last {
		v.Later = strconv.Itoa(page + 1)
	}
	v.Rows = v.Rows[(page-1)*runsPerPage : min(page*runsPerPage, v.Total)]
}

// reason reads a whole record, once for each of its commits.
func (s *site) reason(folder, commit string) reason {
	s.mu.Lock()
	defer s.mu.Unlock()
	if known, ok := s.reasons[commit]; ok {
		return known
	}
	var whole *record.Record
	repo, err := gitops.Open(folder)
	if err == nil {
		defer repo.Close()
		whole, err = record.LoadAt(repo, commit)
	}
	if err != nil {
		return reason{why: "Its record cannot be read: " + err.Error()}
	}
	if len(s.reasons) == mostReasons {
		clear(s.reasons)
	}
	s.reasons[commit] = reasonOf(whole, s.RepoFlag)
	return s.reasons[commit]
}
