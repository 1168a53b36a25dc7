package issue

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/pullwright/pullwright/bot/internal/forge"
	"github.com/pullwright/pullwright/bot/internal/issue/inbox"
	"github.com/pullwright/pullwright/internal/audit"
)

// matter is one job's view of an issue or a spec, with its latest run and that run's pull request.
type session struct {
	*Handler
	anchor string
	issue  int // 0 for a spec
	event  forge.Event
	about  *forge.Pull // the pull request that the event names, if any
	self   forge.User
	inbox  *inbox.Inbox

	// What load finds, and this job's own saves keep up to date.
	record  *audit.Record // nil if there has been no run
	version string        // the anchor's commit on the forge
	pull    *forge.Pull
	tip     string // the branch's commit on the forge

	// tried holds the keys of the steps that this job has begun, so that none can repeat.
	tried   map[string]bool
	worked  bool // a run was advanced or delivered
	owner   bool // this job has moved the anchor
	lost    bool // and another has since
	private []string
	status  board
	shown   string // the latest progress that was to be shown
}

// step is one thing to do. mark is its effect on the record, as far as the next decision depends on it.
type step struct {
	key   string
	model bool
	mark  func(*audit.Record)
	do    func(context.Context) error
}

// settle takes steps until none is left.
func (m *session) settle(ctx context.Context) (Outcome, error) {
	for {
		var s *step
		err := m.load(ctx)
		if err == nil {
			s, err = m.next(ctx)
		}
		if s != nil && err == nil {
			err = s.do(ctx)
		}
		if s == nil && err == nil && m.merged() {
			m.exchangeLessons(ctx)
		}
		if s == nil || err != nil || m.lost || ctx.Err() != nil {
			return m.close(ctx, err)
		}
	}
}

// close ends a job, and leaves the reason on the issue if that is an error.
func (m *session) close(ctx context.Context, err error) (Outcome, error) {
	m.worked = m.worked && m.record != nil
	if err == nil && m.worked && m.record.Finished() && m.record.Forge.Delivered != standing(m.record) {
		err = ctx.Err()
	}
	if m.lost || errors.Is(err, errLost) {
		m.notice("Another job moved this run on first, so this one stops.")
		m.worked, err = m.worked && m.record.Forge.Delivered == standing(m.record), nil
	} else {
		m.showLast(ctx, err)
	}
	if !m.worked {
		return Outcome{}, err
	}
	return Outcome{Record: m.record, Pull: m.pull}, err
}

// load reads the matter as it stands on the forge.
func (m *session) load(ctx context.Context) error {
	if err := m.loadRecord(ctx); err != nil || m.record == nil {
		return err
	}
	f := m.record.Forge
	if m.about != nil && m.about.Head != f.Branch { // a description can name any anchor
		m.anchor, m.record = "", nil
		return nil
	}
	m.issue, m.pull, m.about = f.Issue, nil, nil
	if f.PullRequest != 0 {
		pull, err := m.Forge.Pull(ctx, f.PullRequest)
		if err != nil {
			return err
		}
		m.pull = &pull
	}
	var err error
	m.tip, err = m.fetch(ctx, branchRef(f.Branch))
	return err
}

func (m *session) closed() bool { return m.pull != nil && !m.pull.Open }

// moved reports whether the branch is no longer where the run left it.
func (m *session) moved() bool {
	return m.tip != "" && m.tip != m.record.Forge.Pushed && m.tip != m.record.Head
}

// filter selects the commands that the run has not taken.
func (m *session) filter() inbox.Filter {
	if m.record == nil {
		return inbox.Filter{}
	}
	f := m.record.Forge
	return inbox.Filter{Since: f.Since, Answered: slices.Clone(f.Answered), Remarks: m.asking() && !f.Stopped}
}

// asking and waiting are the two ways for a run to need input.
func (m *session) asking() bool {
	return m.record.Outcome == audit.NeedsInput && m.record.Stage1().Asks()
}

func (m *session) waiting() bool { return m.record.Outcome == audit.NeedsInput && !m.asking() }

// standing tells apart the states of a run that are each delivered once.
func standing(r *audit.Record) string {
	return fmt.Sprintf("%s %d %d %s", r.Outcome, len(r.Planning), len(r.Revisions), r.Head)
}

// taking returns a mark that notes commands as answered.
func taking(keys ...string) func(*audit.Record) {
	return func(r *audit.Record) {
		for _, key := range keys {
			if !slices.Contains(r.Forge.Answered, key) {
				r.Forge.Answered = append(r.Forge.Answered, key)
			}
		}
	}
}

func keysOf(commands []inbox.Command) (keys []string) {
	for _, c := range commands {
		keys = append(keys, c.Key)
	}
	return keys
}
