// Package lessons keeps corrections that worked, by the error that they mended, so that a later run can be shown them.
//
// A book is made from records alone. Learning a record twice, or merging two books in either order, gives the same
// book, so runners need no lock to share one.
package lessons

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/pullwright/pullwright/internal/record"
)

const (
	// diffBytes keeps a lesson to what a small model can take in beside its task.
	diffBytes = 1200
	// leastConfidence retires a lesson after three uses that did not help.
	leastConfidence = 0.35
	maxLessons      = 500
	maxUses         = 20
)

// Book is all the lessons of a repository. Forgotten keeps a lesson from coming back with a record or another book.
type Book struct {
	SchemaVersion int       `json:"schema_version"`
	Lessons       []*Lesson `json:"lessons"`
	Forgotten     []string  `json:"forgotten,omitempty"`
}

// Lesson is one correction. Shared says that its run's change was merged, so that other runners may have it.
type Lesson struct {
	ID        string    `json:"id"`
	Signature string    `json:"signature"`
	Diff      string    `json:"diff"`
	RunID     string    `json:"run_id"`
	LearnedAt time.Time `json:"learned_at"`
	Shared    bool      `json:"shared"`
	// Uses says, for the latest attempts that were shown the lesson, whether they passed. Its keys sort by time.
	Uses map[string]bool `json:"uses,omitempty"`
}

// Helped counts the uses that passed.
func (l *Lesson) Helped() (n int) {
	for _, helped := range l.Uses {
		if helped {
			n++
		}
	}
	return n
}

// Confidence is Laplace's rule of succession, with the correction itself as the first success: it starts at 2/3.
func (l *Lesson) Confidence() float64 { return float64(l.Helped()+2) / float64(len(l.Uses)+3) }

// Offered reports whether the lesson is still shown to models.
func (l *Lesson) Offered() bool { return l.Confidence() >= leastConfidence }

// Find returns the lesson with this id, or nil.
func (b *Book) Find(id string) *Lesson {
	if i := slices.IndexFunc(b.Lessons, func(l *Lesson) bool { return l.ID == id }); i >= 0 {
		return b.Lessons[i]
	}
	return nil
}

// For returns the most trusted lesson on an error, or nil. Those in except are passed over.
func (b *Book) For(failure string, except []string) *Lesson {
	signature := Signature(failure)
	for _, l := range b.Lessons {
		if l.Signature == signature && l.Offered() && len(l.Diff) <= diffBytes && !slices.Contains(except, l.ID) {
			return l
		}
	}
	return nil
}

// Learn adds a run's corrections that worked, and how the lessons that it was shown fared. A run on uncommitted work
// gives no lesson, as its diffs quote text that the user may discard.
func (b *Book) Learn(r *record.Record, merged bool) {
	for _, result := range r.Results {
		var failed *record.Attempt
		for _, attempt := range result.Attempts {
			if attempt.Commit == "" || attempt.Step == record.StepRevert {
				continue
			}
			passed := attempt.Status == record.StatusPassed && !attempt.Deferred()
			if used := b.Find(attempt.Lesson); used != nil && !attempt.Deferred() {
				key := fmt.Sprintf("%s %s %s %d", r.StartedAt.UTC().Format(time.RFC3339), r.RunID, result.TaskID, attempt.Number)
				used.merge(&Lesson{Uses: map[string]bool{key: passed}})
			}
			if passed && failed != nil && attempt.Lesson == "" && attempt.Strategy != record.KnownFix && r.Snapshot == "" {
				b.add(lessonOf(r, failed, attempt, merged))
			}
			if failed = attempt; attempt.Status == record.StatusPassed { // what follows is for the review
				failed = nil
			}
		}
	}
	b.tidy()
}

// lessonOf returns nil for a correction that is too long to quote, or that changed a test and not the code.
func lessonOf(r *record.Record, failed, correction *record.Attempt, merged bool) *Lesson {
	var diff strings.Builder
	for line := range strings.Lines(correction.Diff) {
		if !strings.HasPrefix(line, "diff --git ") && !strings.HasPrefix(line, "index ") {
			diff.WriteString(line)
		}
	}
	l := &Lesson{Signature: Signature(failed.Error), Diff: diff.String(), RunID: r.RunID, LearnedAt: r.StartedAt, Shared: merged}
	editsTest := slices.ContainsFunc(correction.Files, func(f record.File) bool { return f.Flag == record.FlagEditedTest })
	if l.Signature == "" || l.Diff == "" || len(l.Diff) > diffBytes || editsTest {
		return nil
	}
	l.ID = fmt.Sprintf("%.4x", sha256.Sum256([]byte(l.Signature+"\x00"+l.Diff)))
	return l
}

func (b *Book) add(l *Lesson) {
	if l == nil {
		return
	}
	known := b.Find(l.ID)
	if known == nil {
		known = new(*l)
		known.Uses, b.Lessons = nil, append(b.Lessons, known)
	}
	known.merge(l)
}

func (l *Lesson) merge(other *Lesson) {
	l.Shared = l.Shared || other.Shared
	if l.Uses == nil {
		l.Uses = map[string]bool{}
	}
	maps.Copy(l.Uses, other.Uses)
	for _, key := range slices.Sorted(maps.Keys(l.Uses))[:max(len(l.Uses)-maxUses, 0)] {
		delete(l.Uses, key)
	}
}

// Merge adds what another book knows.
func (b *Book) Merge(other *Book) {
	for _, l := range other.Lessons {
		b.add(l)
	}
	b.Forget(other.Forgotten...)
}

// Forget drops lessons for good.
func (b *Book) Forget(ids ...string) {
	b.Forgotten = slices.Compact(slices.Sorted(slices.Values(append(b.Forgotten, ids...))))
	b.tidy()
}

// tidy keeps the most trusted lessons, and those first.
func (b *Book) tidy() {
	b.Lessons = slices.DeleteFunc(b.Lessons, func(l *Lesson) bool { return slices.Contains(b.Forgotten, l.ID) })
	slices.SortFunc(b.Lessons, func(x, y *Lesson) int {
		return cmp.Or(cmp.Compare(y.Confidence(), x.Confidence()), y.LearnedAt.Compare(x.LearnedAt), strings.Compare(x.ID, y.ID))
	})
	b.Lessons = b.Lessons[:min(len(b.Lessons), maxLessons)]
}
