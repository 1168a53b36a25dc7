// Package run is the state that every step of a run shares: the record, and the ways to save it and to tell of it.
package run

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/event"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/settings"
	"github.com/pullwright/pullwright/skills"
)

// Run is one process's hold on a run. Settings are today's, never the record's.
type Run struct {
	Repo     *gitops.Repo
	Base     *gitops.Snapshot
	Record   *record.Record
	Settings settings.Settings
	Skills   *skills.Library
	Emit     func(event.Event)
	// Publish may be nil. After its first error it is not called again.
	Publish func(rec *record.Record, commit string) error
	// Confirm asks the user a question whose default answer is no. It is nil where there is nobody to ask.
	Confirm func(question string) bool
	// Version is the commit of the record's ref that Record was read from, or last saved as.
	Version string
	// Replaying forbids model calls. Fetched is as in the job.
	Replaying, Fetched bool
	// Tentative keeps Save from storing anything, for work that counts whole or not at all.
	Tentative bool

	kept   string
	clock  time.Time
	hidden *hidden
	// shortened is Words, as last worked out.
	shortened shortened
	// gapsAccepted is set once the user has agreed to a sandbox with gaps.
	gapsAccepted bool
}

// CacheDir is a folder that outlives runs and that only this repository uses.
func CacheDir(repo *gitops.Repo, name string) string {
	return filepath.Join(repo.StateDir(), "cache", name)
}

// Save stores the record as it stands after a step.
func (r *Run) Save(step string) error {
	if r.Tentative {
		return nil
	}
	now := time.Now()
	if !r.clock.IsZero() {
		r.Record.Seconds = round(r.Record.Seconds + now.Sub(r.clock).Seconds())
	}
	r.clock, r.Record.UpdatedAt = now, Now()
	var keep []string
	if head := r.Record.Head; head != r.kept {
		keep = []string{head}
	}
	if r.Version == "" {
		keep = append(keep, r.Record.Snapshot) // no branch holds it
		r.Emit(event.Begun{RunID: r.Record.RunID})
	}
	if err := record.KeepLocal(r.Repo, r.Record.RunID, r.localTexts()); err != nil {
		return fmt.Errorf("cannot save the run: %w", err)
	}
	version, err := record.Save(r.Repo, r.Record, r.Version, keep, step)
	if err != nil {
		return fmt.Errorf("cannot save the run: %w", err)
	}
	r.Version, r.kept = version, r.Record.Head
	if r.Publish != nil {
		if err := r.Publish(r.Record, version); err != nil {
			r.Publish = nil
			return err
		}
	}
	r.Emit(event.Saved{Record: r.Record})
	return nil
}

// SkipWait leaves the time since the last save out of the run's time. It was spent waiting for a person.
func (r *Run) SkipWait() { r.clock = time.Now() }

// Notice tells the user something, now and in the report, once.
func (r *Run) Notice(format string, args ...any) {
	notice := r.Scrub(fmt.Sprintf(format, args...))
	if r.namesLocalSkill(notice) { // the report may be published
		r.Emit(event.Notice{Text: notice})
	} else if !slices.Contains(r.Record.Notices, notice) {
		r.Record.Notices = append(r.Record.Notices, notice)
		r.Emit(event.Notice{Text: notice})
	}
}

// Escalate records a switch to the escalation model.
func (r *Run) Escalate(where string, role settings.Role, reason string) {
	change := record.ModelChange{Where: where, From: r.Settings.ModelFor(role), To: r.Settings.Models.Escalation, Reason: reason}
	if !slices.ContainsFunc(r.Record.ModelChanges, func(made record.ModelChange) bool { change.At = made.At; return made == change }) {
		change.At = Now()
		r.Record.ModelChanges = append(r.Record.ModelChanges, change)
	}
}

// Instructions returns the body of a built-in skill, or of the user's replacement for it.
func (r *Run) Instructions(id string) string {
	skill, _ := r.Skills.Get(id)
	return strings.TrimSpace(skill.Body)
}

// Now is the time as a record keeps it.
func Now() time.Time { return time.Now().UTC().Truncate(time.Millisecond) }

// Since is a duration as a record keeps it.
func Since(start time.Time) float64 { return round(time.Since(start).Seconds()) }

func round(seconds float64) float64 { return math.Round(seconds*1000) / 1000 }
