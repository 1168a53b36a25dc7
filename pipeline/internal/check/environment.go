package check

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/event"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/known"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
	"github.com/pullwright/pullwright/pipeline/internal/libraries"
	"github.com/pullwright/pullwright/pipeline/internal/run"
	"github.com/pullwright/pullwright/pipeline/internal/suite"
)

// This file tells a fault of the environment from one of the code. Output alone never decides, since the code
// under test writes it.

// leastFreeBytes is the room below which a disk counts as full.
const leastFreeBytes = 64 << 20

// lacksDistribution exits with 0 only if it is sure that a Python distribution is absent.
const lacksDistribution = `import sys, importlib.metadata as m
try:
    m.distribution(sys.argv[1])
except m.PackageNotFoundError:
    sys.exit(0)
sys.exit(1)`

// failure is the output of something that failed, with its step and the folder in which that ran.
type failure struct{ step, dir, output string }

// failures lists the steps and the failing tests for which counts is true.
func failures(r suite.Result, steps []suite.Step, counts func(id string) bool) (all []failure) {
	for _, step := range steps {
		all = append(all, failure{step.Name, step.Project, step.Output})
	}
	for _, test := range r.Failing() {
		if i := slices.IndexFunc(r.Steps, func(s suite.Step) bool { return s.Name == test.Step }); i >= 0 && counts(test.ID) {
			all = append(all, failure{test.Step, r.Steps[i].Project, test.Output})
		}
	}
	return all
}

// inquiry weighs the failures of one tree.
type inquiry struct {
	*Checker
	tree    *gitops.Snapshot
	changed []string
	// again is a new run on the base, as the environment may have broken since the baseline.
	again *suite.Result
	// cleared are the suspects that were not proven, and advice what a proof adds to its known issue's own.
	cleared []known.Match
	advice  []string
	// onlyIgnored leaves out all suspects but a file that Git ignores.
	onlyIgnored bool
}

// blameEnvironment returns an error if the environment is proven to cause one of the failures.
// No attempt is recorded then, so a resumed run checks the same reply again.
func (c *Checker) blameEnvironment(ctx context.Context, tree *gitops.Snapshot, changed []string, failed []failure) error {
	q := &inquiry{Checker: c, tree: tree, changed: changed}
	for _, f := range failed {
		if err := q.weigh(ctx, f); err != nil {
			return err
		}
	}
	return nil
}

// CheckEnvironment returns an error if the environment is proven to keep the base's tests from running: those of a whole
// step, or of a file that cannot load. One test that fails for it is only a test that failed before. Call it after Baseline.
func (c *Checker) CheckEnvironment(ctx context.Context) error {
	passes, loadFails := map[string]bool{}, map[string]bool{}
	for _, t := range c.baseline.Tests {
		passes[t.Step] = passes[t.Step] || t.Status == suite.Passed
	}
	for _, t := range c.baseline.Failing() {
		loadFails[t.ID] = t.Kind != "" || !passes[t.Step]
	}
	q := &inquiry{Checker: c, tree: c.run.Base, again: c.baseline}
	for _, f := range failures(*c.baseline, nil, func(id string) bool { return loadFails[id] }) {
		// Where other tests pass, an optional library may be absent on purpose.
		q.onlyIgnored = passes[f.step]
		if err := q.weigh(ctx, f); err != nil {
			return err
		}
	}
	return nil
}

// weigh returns an error if the environment is proven to cause a failure.
func (q *inquiry) weigh(ctx context.Context, f failure) error {
	for _, m := range q.Known.Suspects(f.output) {
		if slices.ContainsFunc(q.cleared, m.Same) || q.onlyIgnored && m.Proof != known.ProofIgnoredFile {
			continue
		}
		if proven, err := q.proves(ctx, m, f.dir); err != nil {
			return err
		} else if proven {
			return q.stop(m)
		}
		q.cleared = append(q.cleared, m)
	}
	return nil
}

func (q *inquiry) stop(m known.Match) error {
	line := text.Line(q.run.Scrub(m.Line), 300)
	q.run.Record.Faults = append(q.run.Record.Faults, record.Fault{Issue: m.ID, Line: line, At: run.Now()})
	return fmt.Errorf("the environment is at fault, so no correction was spent. %s Then resume the run.\n"+
		"The checks said: %s\nIf the code is at fault after all, resume with --set known_issues.ignore=%s", strings.Join(slices.Concat([]string{m.Explain()}, q.advice), " "), strings.Join(append([]string{line}, q.unfetched...), "\n"), m.ID)
}

func (q *inquiry) proves(ctx context.Context, m known.Match, dir string) (bool, error) {
	switch m.Proof {
	case known.ProofDisk:
		return q.diskFull()
	case known.ProofPythonPackage:
		name := q.declared(libraries.Python, m.Name())
		if name == "" {
			return false, nil
		}
		_, lacks, err := q.Inspector(q.run.Base)(ctx, dir, "python", "-c", lacksDistribution, name)
		return lacks, err
	case known.ProofNodePackage:
		if q.declared(libraries.JavaScript, m.Name()) == "" {
			return false, nil
		}
		has, err := q.suite.HasNodePackage(q.run.Base, dir, m.Name())
		return !has, err
	case known.ProofIgnoredFile:
		advice := q.needsIgnored(ctx, m.Name())
		if advice == "" || !q.shownBy(*q.baseline, m) {
			return false, nil
		}
		q.advice = []string{advice}
		return true, nil
	case known.ProofProgram:
		return q.programMissing(ctx, m, dir)
	}
	if strings.Contains(q.run.Asked(), m.Phrase()) || q.imitated(m) {
		return false, nil
	}
	return q.onBase(ctx, m)
}

// declared returns the base's dependency that provides a module. No model wrote the base, so it invented none of those.
func (q *inquiry) declared(language, module string) string {
	if libraries.NewIndex(q.tree).Own(language, module) {
		return ""
	}
	return libraries.NewIndex(q.run.Base).Declared(language, module)
}

// programMissing holds for a program that the base needs and the machine lacks. A name that the work itself
// is about may be a slip or a function that is still to be written, and one in a test may be missing on purpose.
func (q *inquiry) programMissing(ctx context.Context, m known.Match, dir string) (bool, error) {
	if installed, err := q.suite.Installed(q.run.Base, dir, m.Name()); err != nil || installed {
		return false, err
	}
	word, err := regexp.Compile(`(^|[^\w.+-])` + regexp.QuoteMeta(m.Name()) + `($|[^\w+-])`)
	if err != nil || word.MatchString(q.run.Asked()) || q.imitated(m) {
		return false, err
	}
	work := slices.Clone(q.changed)
	for _, task := range q.run.Record.CurrentTasks() {
		work = append(work, task.Files...)
	}
	naming := func(tree *gitops.Snapshot) []string {
		return slices.DeleteFunc(holding(tree, m.Name()), func(file string) bool {
			data, _ := tree.Read(file) // holding has just read it
			return !word.Match(data)
		})
	}
	if slices.ContainsFunc(naming(q.tree), func(file string) bool {
		return slices.Contains(work, file) || lang.IsTest(file) && libraries.Language(file) != ""
	}) {
		return false, nil
	}
	if len(naming(q.run.Base)) > 0 || word.MatchString(strings.Join(Commands(q.run.Base, q.run.Settings), "\n")) {
		return true, nil
	}
	return q.onBase(ctx, m)
}

// imitated reports whether the repository spells the error out, so that its own code may have printed it.
func (q *inquiry) imitated(m known.Match) bool {
	return len(holding(q.tree, strings.TrimSpace(m.Phrase()))) > 0
}

// holding lists the files that contain a text, other than prose and the patterns themselves.
func holding(tree *gitops.Snapshot, phrase string) (files []string) {
	entries, _ := tree.Files() // the checks have just run on these files
	for _, entry := range entries {
		if entry.Path == known.RepoFile || slices.Contains([]string{".md", ".rst"}, path.Ext(entry.Path)) {
			continue
		}
		if data, err := tree.Read(entry.Path); err == nil && strings.Contains(string(data), phrase) {
			files = append(files, entry.Path)
		}
	}
	return files
}

func (q *inquiry) shownBy(r suite.Result, m known.Match) bool {
	steps := slices.DeleteFunc(slices.Clone(r.Steps), func(s suite.Step) bool { return s.ExitCode == 0 || s.Kind == "test" })
	return slices.ContainsFunc(failures(r, steps, func(string) bool { return true }), func(f failure) bool {
		return slices.ContainsFunc(q.Known.Suspects(f.output), m.Same)
	})
}

// onBase reports whether the checks show the same fault without the change.
func (q *inquiry) onBase(ctx context.Context, m known.Match) (bool, error) {
	if q.shownBy(*q.baseline, m) {
		return true, nil
	}
	if q.again == nil {
		q.run.Emit(event.Working{What: "running the tests on the base"})
		if err := q.scratch.Sync(q.run.Base); err != nil {
			return false, err
		}
		result, err := q.runOnBase(ctx)
		if err != nil {
			return false, err
		}
		q.again = &result
	}
	return q.shownBy(*q.again, m), nil
}

func (q *inquiry) runOnBase(ctx context.Context) (suite.Result, error) {
	if q.parts != nil {
		return q.suite.RunPart(ctx, q.run.Base, q.parts.Part)
	}
	return q.suite.Run(ctx, q.run.Base, suite.Scope{All: true})
}

// diskFull tries to write where the checks do, once what they left there is gone.
func (q *inquiry) diskFull() (bool, error) {
	if err := q.scratch.Sync(q.tree); err != nil {
		return false, err
	}
	return slices.ContainsFunc([]string{q.scratch.Dir(), run.CacheDir(q.run.Repo, "tools")}, func(dir string) bool {
		file, err := os.CreateTemp(dir, "room-")
		if err != nil {
			return true
		}
		defer os.Remove(file.Name())
		_, err = io.CopyN(file, rand.Reader, leastFreeBytes) // a disk may compress anything else
		return errors.Join(err, file.Close()) != nil
	}), nil
}
