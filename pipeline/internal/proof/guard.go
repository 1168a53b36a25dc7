package proof

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
	"github.com/pullwright/pullwright/pipeline/internal/suite"
)

// This file finds the edits that get round an existing test.

const mostReasons = 3

// guard is one pass over the edits to existing tests.
type guard struct {
	*Trial
	comparison *suite.Comparison
	reasons    []string
	// excused are the IDs of tests that no longer run under them for a good reason.
	excused set
}

// Guard says, for the model, why the change's edits to tests are refused, if they are. It takes the tests that moved,
// or went with their code, off the comparison's lists. A deletion is judged only once the work is finished, since a
// later task may remove what the test used.
func (t *Trial) Guard(ctx context.Context, comparison *suite.Comparison, finished bool) (refusal string, err error) {
	if len(t.tests) == 0 {
		return "", nil
	}
	g := &guard{Trial: t, comparison: comparison, excused: set{}}
	g.silenced()
	if finished && len(g.reasons) == 0 {
		err = g.deleted(ctx)
	}
	if err == nil && len(g.reasons) == 0 {
		err = g.oldFailures(ctx)
	}
	for _, list := range []*[]string{&comparison.Missing, &comparison.FailingBefore} {
		*list = slices.DeleteFunc(*list, g.excused.has)
	}
	return strings.Join(g.reasons, "\n"), err
}

// refuse notes a reason, unless the edit lies in exempt files: its own if that was edited, or else all the test side's.
func (g *guard) refuse(file, format string, args ...any) (refused bool) {
	blamed := slices.DeleteFunc(slices.Clone(g.tests), func(e edit) bool { return e.path() != file })
	if len(blamed) == 0 {
		blamed = g.tests
	}
	if g.in.Exempt != nil && !slices.ContainsFunc(blamed, func(e edit) bool { return !g.in.Exempt(e.path()) }) {
		g.waived = true
		return false
	}
	if reason := fmt.Sprintf(format, args...); len(g.reasons) < mostReasons && !slices.Contains(g.reasons, reason) {
		g.reasons = append(g.reasons, reason)
	}
	return true
}

// reaches reports whether the test side of the change can affect a test: it edits that test's file, or any set-up.
func (c *Change) reaches(result suite.Test) bool {
	return slices.ContainsFunc(c.setups, func(s setup) bool {
		return s.changed() || s.path() == result.File || path.Dir(s.path()) == result.File || result.File == ""
	})
}

// silenced accounts for each test that had a result on the base, and is now skipped or has none.
func (g *guard) silenced() {
	listed, now := set{}, g.Head.Lookup()
	listed.add(slices.Concat(g.comparison.Missing, g.comparison.FailingBefore)...)
	if len(listed) == 0 {
		return
	}
	runs := g.resultsByTest()
	for _, result := range suite.Align(g.Baseline, g.Head, g.in.Changed).Tests {
		if status := now(result).Status; !listed.has(result.ID) || status == suite.Failed || !g.ran(result) {
			continue
		}
		f := g.fateOf[g.base.find(result)]
		switch {
		case f != nil && f.new == nil:
			g.excused.add(result.ID) // see deleted
		case f != nil && f.moved() && len(runs[f.new]) > 0:
			g.excused.add(result.ID)
			g.carryFailure(result, runs[f.new])
		case f != nil && result.Status == suite.Passed && now(result).Status != suite.Skipped && g.losesLines(f) && len(runs[f.new]) > 0:
			// The test runs with fewer cases, which a JavaScript runner's titles do not show. That is a changed expectation.
			g.excused.add(result.ID)
		case result.Kind == suite.Group && now(result).Status != suite.Skipped && (result.Status == suite.Failed || g.deletesTests()):
			g.excused[result.ID] = result.Status == suite.Passed // it stood for tests, which are judged one by one
		case g.reaches(result):
			g.excused[result.ID] = !g.refuse(g.base.fileOf(result),
				"%s no longer runs. Existing tests may not be skipped, deselected or deleted: leave it as it was, and change the code instead.", result.ID)
		}
	}
}

// losesLines reports whether lines went from a test, or from the rest of its file, where its table of cases may be.
func (c *Change) losesLines(f *fate) bool {
	return len(f.lost) > 0 || slices.ContainsFunc(c.setups, func(s setup) bool { return s.path() == f.old.path && len(s.lost) > 0 })
}

// ran reports whether the head's run covered the step of a result, or the change took that step away.
func (g *guard) ran(result suite.Test) bool {
	i := slices.IndexFunc(g.Head.Steps, func(s suite.Step) bool { return s.Name == result.Step })
	return i < 0 || !g.Head.Steps[i].TimedOut
}

func (c *Change) deletesTests() bool {
	return slices.ContainsFunc(c.fates, func(f *fate) bool { return f.new == nil })
}

// resultsByTest lists the head's results that passed or failed, if any test moved or lost lines.
func (t *Trial) resultsByTest() map[*test][]suite.Test {
	runs := map[*test][]suite.Test{}
	if !slices.ContainsFunc(t.fates, func(f *fate) bool { return f.moved() || t.losesLines(f) }) {
		return runs
	}
	for _, result := range t.Head.Tests {
		if result.Status != suite.Skipped && t.touches(result) {
			found := t.head.find(result)
			runs[found] = append(runs[found], result)
		}
	}
	return runs
}

// touches reports whether a result may be of a test in an edited file.
func (c *Change) touches(result suite.Test) bool {
	return slices.ContainsFunc(c.tests, func(e edit) bool {
		return e.path() == result.File || path.Dir(e.path()) == result.File || result.File == "" || path.Ext(e.path()) == ".rs"
	})
}

// carryFailure keeps a test that failed on the base an old failure under its new ID.
func (g *guard) carryFailure(old suite.Test, results []suite.Test) {
	for _, result := range results {
		if i := slices.Index(g.comparison.NewlyFailing, result.ID); i >= 0 && old.Status == suite.Failed {
			g.comparison.NewlyFailing = slices.Delete(g.comparison.NewlyFailing, i, i+1)
			g.comparison.FailingBefore = append(g.comparison.FailingBefore, result.ID)
		}
	}
}

// deleted lets a test go only with a definition that it used: it names one that is gone, and no longer passes.
// One that never ran may go too.
func (g *guard) deleted(ctx context.Context) error {
	var obsolete []*fate
	for _, f := range g.fates {
		if f.new == nil && g.usesRemoved(f.old) {
			obsolete = append(obsolete, f)
		} else if f.new == nil && !f.old.neverRuns() {
			g.refuseDeletion(f)
		}
	}
	if len(obsolete) == 0 || len(g.reasons) > 0 {
		return nil
	}
	if _, err := g.oldForms(ctx); err != nil {
		return err
	}
	stillPasses := map[*test]bool{}
	for _, result := range g.oldOnNew.Tests {
		found := g.base.find(result)
		if passes, seen := stillPasses[found]; passes || !seen {
			stillPasses[found] = result.Status == suite.Passed
		}
	}
	for _, f := range obsolete {
		if stillPasses[f.old] {
			g.refuseDeletion(f)
		}
	}
	return nil
}

func (g *guard) refuseDeletion(f *fate) {
	g.refuse(f.old.path, "%s is deleted, and what it tests is still there. Keep the test. If the request changes what it should expect, edit its expected values. It was:\n%s",
		f.old.label(), text.Shorten(f.old.text[f.old.start:f.old.end], 600))
}

// usesRemoved reports whether a test names a definition that is gone: itself, through a helper, or as an import of a module that is gone.
func (c *Change) usesRemoved(t *test) bool {
	gone := maps.Clone(c.names.removed)
	for _, n := range t.nodes {
		if statement := t.text[n.Start:n.End]; n.Kind == lang.Import && slices.ContainsFunc(c.code, func(e edit) bool {
			return !c.head.has(e.path()) && hasWord(statement, stem(e.path()))
		}) {
			gone.add(wordPattern.FindAllString(statement, -1)...)
		}
	}
	for _, d := range t.helpers() {
		if slices.ContainsFunc(d.code, func(tok token) bool { return c.names.removed.has(tok.text) }) {
			gone.add(d.word)
		}
	}
	local := variables(t.steps()[min(len(t.steps()), 1):])
	return slices.ContainsFunc(t.code, func(tok token) bool { return gone.has(tok.text) && (!local.has(tok.text) || t.usesAsKeyword(tok)) })
}

func (t *test) usesAsKeyword(tok token) bool { return t.at(tok.partner-1).is("(", ",", "{", ".") }

// oldFailures holds each test that failed on the base, and passes now, to its old form.
func (g *guard) oldFailures(ctx context.Context) error {
	passing := g.passingOldFailures()
	if len(passing) == 0 {
		return nil
	}
	if _, err := g.oldForms(ctx); err != nil {
		return err
	}
	failsAlone := map[*test]bool{}
	for _, result := range g.oldOnNew.Failing() {
		failsAlone[g.base.find(result)] = true
	}
	oldForm, before := suite.Align(*g.oldOnNew, g.Head, nil).Lookup(), suite.Align(g.Baseline, g.Head, g.in.Changed).Lookup()
	for _, p := range passing {
		f, old, file := g.fateOf[p.old], oldForm(p.result), g.base.fileOf(p.result)
		fails := old.Status == suite.Failed || p.old != nil && failsAlone[p.old]
		switch {
		case fails && old.Kind == suite.Group && before(p.result).Kind == "":
			// Its file no longer loads, as after a change of a signature, so its old form cannot be asked. It is no proof.
		case fails && g.reaches(p.result):
			g.refuse(file, "%s failed before, and passes only because the tests or their set-up were changed. "+
				"It counts only in its old form: leave the tests as they were, and change the code instead.", p.result.Parent())
		case fails:
			g.comparison.Fixed = slices.DeleteFunc(g.comparison.Fixed, func(id string) bool { return id == p.result.ID })
			g.comparison.Flaky = append(g.comparison.Flaky, p.result.ID)
		case f != nil && f.weakened():
			g.refuse(file, "%s failed before, and its checks are changed or bypassed. Leave that test as it was.", p.result.Parent())
		}
	}
	return nil
}

// oldFailure is a result, under the base's ID if it had one, with the base's form of its test if that can be found.
type oldFailure struct {
	result suite.Test
	old    *test
}

// passingOldFailures leaves out what failed on the base only because the tests that the command names were not written yet.
func (t *Trial) passingOldFailures() (all []oldFailure) {
	editsExisting := slices.ContainsFunc(t.tests, func(e edit) bool { return strings.TrimSpace(e.old.text) != "" })
	for _, result := range t.mended() {
		old := t.base.find(result)
		unknown := t.head.find(result) == nil && (t.base.has(result.File) || result.File == "" && editsExisting)
		if old != nil || unknown {
			all = append(all, oldFailure{result, old})
		}
	}
	runs := t.resultsByTest()
	for _, result := range t.Baseline.Failing() {
		if !t.touches(result) {
			continue
		}
		if f := t.fateOf[t.base.find(result)]; f != nil && f.moved() && len(runs[f.new]) > 0 && len((suite.Result{Tests: runs[f.new]}).Failing()) == 0 {
			all = append(all, oldFailure{result, f.old})
		}
	}
	return all
}

// BearsOn reports whether a test that failed on the base may be what the change is about: it names a definition that
// was changed or that the request has as a word, or it cannot be found.
func (c *Change) BearsOn(result suite.Test) bool {
	t := c.head.find(result)
	if t == nil {
		return true
	}
	for i, tok := range t.code {
		called := tok.isName() && t.at(tok.partner+1).is("(") && !assertion.MatchString(tok.text+" (") && !testCall.MatchString(tok.text)
		if c.names.uses(t.code, i) || called && hasWord(c.in.Request, tok.text) {
			return true
		}
	}
	return false
}

// MustLoad reports whether a file, package or command that gave no results on the base is the change's to mend: the
// fault lies in a changed file, or is a missing name that the request has. One that names no file excuses nothing.
func (c *Change) MustLoad(group suite.Test) bool {
	return group.File == "" || slices.Contains(c.in.Changed, group.File) || c.blamesCode(group.Output) ||
		slices.ContainsFunc(suite.MissingNames(group.Output), func(name string) bool { return hasWord(c.in.Request, name) })
}

// FileOnBase is the base's file that has the test of a result in the same form, or "".
func (c *Change) FileOnBase(result suite.Test) string {
	if t := c.head.find(result); result.Kind != "" || t != nil && c.isNewOrEdited(t) {
		return ""
	}
	return c.base.fileOf(result)
}
