package suite

import (
	"context"
	"path"
	"slices"

	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/pipeline/internal/suite/workspace"
)

// maxRerunSeconds is the longest step that is run again to tell flaky tests.
const maxRerunSeconds = 120

// Comparison is what a change did to the checks. The lists hold test IDs.
type Comparison struct {
	Passed        int
	Fixed         []string // failed on the base, and pass now
	NewlyFailing  []string // fail now, and the base did not show them failing
	FailingBefore []string // failed on the base, and do not pass now
	Flaky         []string // newly failed, then passed when run again
	Skipped       []string
	Added         []string // not in the baseline
	Missing       []string // passed on the base, in scope, and now absent or skipped
	NoTests       bool     // no test passed or failed
	Broken        []Step   // new build, load and lint faults, timeouts and unexplained exits; Output holds only those
	Untested      []string // folders of changed packages where no test passed
	CommandFailed bool     // Config.Test did not end well, whatever the base did
	Unloaded      []string // the part of FailingBefore that gives no per-test results, and that the change touches
	ExitedZero    []string // commands that passed and named no test; Passed does not count them
}

// Compare tells what changed between the baseline and now, the result for tree. Steps with newly failing tests
// run once more, each after restore has made the scratch checkout equal tree again.
func (s *Suite) Compare(ctx context.Context, tree repofs.Tree, base, now Result, changed []string, restore func() error) (Comparison, error) {
	repo, err := detect(tree, s.cfg)
	if err != nil {
		return Comparison{}, err
	}
	d := diff{base: index(Align(base, now, changed)), now: index(now), changed: changed}
	if d.flaky, err = s.findFlaky(ctx, repo, d, restore); err != nil {
		return Comparison{}, err
	}
	c := d.compare()
	c.Untested = untested(repo, now, changed)
	c.Unloaded = d.unloaded(repo)
	if command := shellChecks(test, ".", s.cfg.Test); command != nil {
		step, _ := now.step(command[0].stepName())
		c.CommandFailed = step.failed() || slices.ContainsFunc(now.Failing(), func(t Test) bool { return t.Step == step.Name && t.Kind == Group })
		if before, _ := base.step(step.Name); before.TimedOut && step.TimedOut {
			c.CommandFailed = false
		}
	}
	return c, nil
}

type key struct{ step, id string }

// indexed is a Result with its tests by name, and by the groups that they belong to.
type indexed struct {
	Result
	byKey   map[key]Test
	members map[key]map[string]int // a unit or a step → how many of its tests have each status
	// families counts the cases of each test that passed or failed.
	families map[key]int
}

func index(r Result) indexed {
	x := indexed{r, map[key]Test{}, map[key]map[string]int{}, map[key]int{}}
	for _, t := range r.Tests {
		if t.Kind == "" && t.Status != Skipped {
			x.families[family(t)]++
		}
		x.byKey[key{t.Step, t.ID}] = t
		for _, group := range []key{{t.Step, t.Unit}, {t.Step, t.Step}} {
			if x.members[group] == nil {
				x.members[group] = map[string]int{}
			}
			x.members[group][t.Status] += max(t.Count, 1)
		}
	}
	return x
}

// group finds the result that stands for a test which has none of its own.
func (x indexed) group(t Test) (Test, bool) {
	for _, id := range []string{t.Unit, t.Step} {
		if g := x.byKey[key{t.Step, id}]; g.Kind == Group || g.Kind == Command && g.Status == Failed {
			return g, true
		}
	}
	return Test{}, false
}

// mended reports whether a group that failed on the base now has passing tests and no failing one.
func (d diff) mended(group Test) bool {
	statuses := d.now.members[key{group.Step, group.ID}]
	return statuses[Passed] > 0 && statuses[Failed] == 0
}

type diff struct {
	base, now indexed
	changed   []string
	flaky     map[key]bool
}

func (d diff) newlyFailing(t Test) bool {
	return t.Status == Failed && d.base.byKey[key{t.Step, t.ID}].Status != Failed
}

func (d diff) compare() Comparison {
	c := Comparison{NoTests: true}
	for _, t := range d.now.Tests {
		d.present(&c, t)
	}
	for _, t := range d.base.Tests {
		if _, present := d.now.byKey[key{t.Step, t.ID}]; !present && d.inScope(t) {
			d.absent(&c, t)
		}
	}
	for _, step := range d.now.Steps {
		if output, ok := d.broken(step); ok {
			step.Output, step.Findings = output, nil
			c.Broken = append(c.Broken, step)
		}
	}
	for _, list := range []*[]string{&c.Fixed, &c.NewlyFailing, &c.FailingBefore, &c.Flaky, &c.Skipped, &c.Added, &c.Missing} {
		slices.Sort(*list)
		*list = slices.Compact(*list)
	}
	return c
}

func (d diff) present(c *Comparison, t Test) {
	before, known := d.base.byKey[key{t.Step, t.ID}]
	group, hidden := d.base.group(t)
	if !known && !hidden && (t.Kind == "" || t.Unit != "" && d.base.members[key{t.Step, t.ID}] == nil) {
		c.Added = append(c.Added, t.ID)
	}
	c.NoTests = c.NoTests && t.Status == Skipped
	switch {
	case t.Status == Passed:
		if t.Kind == Command {
			c.ExitedZero = append(c.ExitedZero, t.ID)
		} else {
			c.Passed += max(t.Count, 1)
		}
		if before.Status == Failed && (t.Kind == "" || d.mended(t)) ||
			!known && group.Status == Failed && d.now.byKey[key{t.Step, group.ID}].Status != Failed {
			c.Fixed = append(c.Fixed, t.ID)
		}
		if now := d.now.members[key{t.Step, t.Step}]; now[Passed]+now[Failed] < before.Count {
			c.Missing = append(c.Missing, t.ID) // the runner names no test, but it counts fewer
		}
	case d.flaky[key{t.Step, t.ID}]:
		c.Flaky = append(c.Flaky, t.ID)
	case d.newlyFailing(t):
		c.NewlyFailing = append(c.NewlyFailing, t.ID)
	case before.Status == Failed:
		c.FailingBefore = append(c.FailingBefore, t.ID)
	case before.Status == Passed:
		c.Missing = append(c.Missing, t.ID)
	}
	if t.Status == Skipped {
		c.Skipped = append(c.Skipped, t.ID)
	}
}

// absent accounts for a test of the baseline that has no result now.
func (d diff) absent(c *Comparison, t Test) {
	group, _ := d.now.group(t)
	members := d.now.members[key{t.Step, t.ID}]
	switch {
	case t.Status == Failed && (d.mended(t) || t.Kind == "" && group.Status == Passed):
		c.Fixed = append(c.Fixed, t.ID)
	case t.Status == Failed:
		c.FailingBefore = append(c.FailingBefore, t.ID)
	case d.now.families[family(t)] > 0: // the test runs, with fewer cases
	case t.Status == Passed && members[Passed]+members[Failed] == 0 && group.Status != Passed && !d.newlyFailing(group):
		c.Missing = append(c.Missing, t.ID)
	}
}

// inScope reports whether this run should have had a result for a test of the baseline.
func (d diff) inScope(t Test) bool {
	step, planned := d.now.step(t.Step)
	switch {
	case d.now.All:
		return true
	case planned:
		return step.Skipped == "" && (step.Only == nil || slices.Contains(step.Only, t.Unit))
	}
	// The change may have removed the project's last test, its test script or its manifest.
	step, _ = d.base.step(t.Step)
	return slices.ContainsFunc(d.changed, func(file string) bool {
		manifest := slices.Contains([]string{"go.mod", "package.json", "Cargo.toml", "pom.xml", "Makefile"}, path.Base(file))
		return file == t.File || manifest && path.Dir(file) == step.Project
	})
}

// findFlaky runs again each quick step whose only new faults are failing tests. It reruns whole
// packages, since a test that another one breaks would pass alone.
func (s *Suite) findFlaky(ctx context.Context, repo *workspace.Repo, d diff, restore func() error) (map[key]bool, error) {
	suspects := map[string][]Test{}
	for _, t := range d.now.Tests {
		if d.newlyFailing(t) {
			suspects[t.Step] = append(suspects[t.Step], t)
		}
	}
	flaky := map[key]bool{}
	if len(suspects) == 0 || slices.ContainsFunc(d.now.Steps, func(s Step) bool { _, broken := d.broken(s); return broken }) {
		return flaky, nil
	}
	for _, c := range (planner{repo: repo, cfg: s.cfg}).tests(repo.Projects) {
		step, _ := d.now.step(c.stepName())
		if suspects[step.Name] == nil || step.TimedOut || step.Seconds > maxRerunSeconds {
			continue
		}
		for _, t := range suspects[step.Name] {
			c.units = append(c.units, t.Unit)
		}
		c.units = slices.Compact(slices.Sorted(slices.Values(c.units)))
		if err := restore(); err != nil {
			return nil, err
		}
		_, again, err := s.perform(ctx, repo, Scope{All: true, Only: d.now.only}, c)
		if err != nil {
			return nil, err
		}
		for _, t := range Align(Result{Tests: again}, d.now.Result, nil).Tests {
			flaky[key{t.Step, t.ID}] = t.Status == Passed && d.newlyFailing(d.now.byKey[key{t.Step, t.ID}])
		}
	}
	return flaky, nil
}

// unloaded lists the groups and commands that failed on the base, still fail, and belong to changed code.
func (d diff) unloaded(repo *workspace.Repo) []string {
	var ids []string
	for _, t := range d.now.Failing() {
		if t.Kind == "" || d.newlyFailing(t) {
			continue
		}
		step, _ := d.now.step(t.Step)
		if !step.TimedOut && slices.ContainsFunc(d.changed, func(file string) bool {
			return (workspace.KindOf(file) != "" || t.Kind == Command) && (path.Dir(file) == t.File || file == t.File || mentions(t.Output, path.Base(file)) ||
				t.File == "" && slices.ContainsFunc(repo.Touched(file), func(p *workspace.Project) bool { return p.Dir == step.Project }))
		}) {
			ids = append(ids, t.ID)
		}
	}
	return ids
}

// untested lists the changed Go packages, and the changed projects of other kinds, where no test passed.
func untested(repo *workspace.Repo, now Result, changed []string) []string {
	home := func(file string) string {
		kind := workspace.KindOf(file)
		if owner := repo.Owner(kind, file); owner != nil && kind != workspace.Go {
			return owner.Dir
		} else if around := repo.Touched(file); owner == nil && kind == workspace.Maven && len(around) > 0 { // Gradle's
			return around[0].Dir
		}
		return path.Dir(file)
	}
	tested := map[key]bool{}
	var blanket []string // folders where a command passed that does not say what it tested
	for _, t := range now.Tests {
		switch {
		case t.Status != Passed:
		case t.File == "":
			step, _ := now.step(t.Step)
			blanket = append(blanket, step.Project)
		case repo.Has(".", t.File):
			tested[key{string(workspace.KindOf(t.File)), home(t.File)}] = true
		default:
			tested[key{string(workspace.Go), t.File}] = true
		}
	}
	var dirs []string
	for _, file := range changed {
		kind := workspace.KindOf(file)
		if kind != "" && repo.Has(".", file) && !tested[key{string(kind), home(file)}] &&
			!slices.ContainsFunc(blanket, func(dir string) bool { return workspace.Within(file, dir) }) {
			dirs = append(dirs, home(file))
		}
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}
