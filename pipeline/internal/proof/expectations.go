package proof

import (
	"context"
	"slices"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/pipeline/internal/suite"
)

// This file lists what the existing tests no longer demand.

// breakage is how the base's tests that passed there do on the head's code.
type breakage struct {
	alone    map[*test]bool // failed by themselves
	unloaded map[*test]bool // their file or package failed to load
	// unexplained is the first that fails though its own text lost nothing, so that its set-up must be why it passes now.
	unexplained *suite.Test
}

func (t *Trial) findBreakage(ctx context.Context) (b breakage, err error) {
	b = breakage{alone: map[*test]bool{}, unloaded: map[*test]bool{}}
	oldForm, err := t.oldForms(ctx)
	if err != nil {
		return b, err
	}
	var others []suite.Test
	explained := set{} // units that an edited or deleted test keeps from loading
	for _, result := range t.Baseline.Tests {
		old := oldForm(result)
		if old.Status != suite.Failed || result.Status != suite.Passed && (result.Kind != "" || old.Kind == "") {
			continue
		}
		found, own := t.base.find(result), old.ID == result.ID
		f := t.fateOf[found]
		switch {
		case own && f != nil && f.edited():
			b.alone[found] = true
		case f != nil && len(f.lost) > 0:
			b.unloaded[found] = true
			explained.add(result.Unit)
		case result.Status == suite.Passed:
			others = append(others, result)
		}
	}
	for _, result := range others {
		// A Go test fails with its subtest, and a package with any of its tests.
		if own := oldForm(result).ID == result.ID; own || !explained.has(result.Unit) && oldForm(result).ID == result.Unit {
			b.unexplained = &result
			break
		}
	}
	return b, nil
}

// expectations lists the changed expectations. failsOnBase has the head's tests that fail on the base's code.
func (t *Trial) expectations(ctx context.Context, failsOnBase map[*test]bool) (all []record.Expectation, err error) {
	if len(t.tests) == 0 {
		return nil, nil
	}
	b, err := t.findBreakage(ctx)
	if err != nil {
		return nil, err
	}
	for _, f := range t.fates {
		e := record.Expectation{Test: f.old.label(), File: f.old.path, Old: show(f.lost), New: show(f.gained)}
		switch {
		case f.new == nil:
			e.Kind = record.ExpectationRemoved
		case b.alone[f.old] || b.unloaded[f.old]:
			e.Kind = record.ExpectationChanged
		case f.weakened() && (!failsOnBase[f.new] || f.new.checkCount() < f.old.checkCount()):
			e.Kind = record.ExpectationLoosened
		default:
			continue
		}
		all = append(all, e)
	}
	return append(all, t.setupExpectations(b.unexplained)...), nil
}

var (
	wholeOutput = lazy.MustCompile(`(?i)golden|expected|want|\.out$`)
	suiteLine   = lazy.MustCompile(`^ *([xf]?(describe|suite|context)\b|class Test|class \w+ \( .*TestCase)`)
)

// setupExpectations shows the edits outside the tests: all of them if an old test passes only through one, or else those that lose something.
func (t *Trial) setupExpectations(unexplained *suite.Test) (all []record.Expectation) {
	var moved []line
	for _, s := range t.setups {
		moved = append(moved, s.gained...)
	}
	for _, s := range t.setups {
		e := record.Expectation{Test: s.path(), File: s.path(), Kind: record.ExpectationLoosened, Old: show(s.lost), New: show(s.gained)}
		lost := slices.DeleteFunc(minus(s.lost, moved), func(l line) bool { return suiteLine.MatchString(l.key) })
		switch {
		case unexplained != nil && (s.changed() || s.path() == unexplained.File && len(s.imports[0])+len(s.imports[1]) > 0):
			e.Test, e.Kind = s.path()+", for "+unexplained.Parent(), record.ExpectationChanged
			e.Old, e.New = show(slices.Concat(s.imports[0], s.lost)), show(slices.Concat(s.imports[1], s.gained))
		case s.settings || !t.base.has(s.path()) || len(s.old.tests) > 0 && !t.head.has(s.path()):
			continue
		case len(lost) == 0 && (!s.changed() || !wholeOutput.MatchString(s.path())):
			continue
		}
		all = append(all, e)
	}
	if unexplained != nil && !slices.ContainsFunc(all, func(e record.Expectation) bool { return e.Kind == record.ExpectationChanged }) {
		all = append(all, record.Expectation{
			Test: unexplained.Parent(), File: unexplained.File, Kind: record.ExpectationChanged,
			Old: "(it fails without the tests that this change adds or edits)",
		})
	}
	return all
}
