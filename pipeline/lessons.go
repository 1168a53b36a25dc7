package pipeline

import "github.com/pullwright/pullwright/internal/lessons"

// learn keeps what the run has shown so far. Lessons only help, so a fault here stops nothing.
func (s *session) learn() {
	r := s.run
	if !r.Settings.Lessons {
		return
	}
	if err := lessons.Update(r.Repo, "Learn from run "+r.Record.RunID, func(b *lessons.Book) { b.Learn(r.Record, false) }); err != nil {
		r.Notice("No lessons were used or kept: %v.", err)
	}
}
