package clean

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/record"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// fixture is a repository with one commit, on the branch trunk.
type fixture struct {
	*testing.T
	repo *gitops.Repo
	main string
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{T: t, repo: must(gitops.Init(t.TempDir()))}
	t.Cleanup(func() { f.repo.Close() })
	f.main = f.commit("", "Base")
	f.move("trunk", "", f.main)
	return f
}

func (f *fixture) commit(parent, message string) string {
	return must(f.repo.Commit(must(f.repo.Snapshot("")), parent, message, time.Now()))
}

func (f *fixture) move(branch, from, to string) {
	if err := f.repo.MoveBranch(branch, from, to); err != nil {
		f.Fatal(err)
	}
}

// plan saves a passed run, none of whose commits the record lists, as after a squash.
func (f *fixture) plan(base, head, tip string) (*Cleaner, *List) {
	f.move("work", "", tip)
	rec := record.Record{SchemaVersion: record.SchemaVersion, RunID: "r1", Outcome: record.Passed, Branch: "work", Base: base, Head: head, Planning: []*record.Planning{{}}}
	must(f.repo.SaveRun("r1", "", map[string][]byte{"run.json": must(json.Marshal(rec))}, []string{head}, "End"))
	c := &Cleaner{Repo: f.repo}
	return c, must(c.Plan(f.Context(), false))
}

const trailer = "\n\nPullwright-Run: r1"

func TestWhoseCommitsARewrittenBranchHas(t *testing.T) {
	for name, c := range map[string]struct {
		beforeBase, beforeHead, afterHead string
		kept                              bool
	}{
		"the bot's":                       {beforeHead: "Squashed" + trailer},
		"a person's under the head":       {beforeHead: "Mine", kept: true},
		"a person's with a trailer":       {afterHead: "Picked" + trailer, kept: true},
		"a base that nothing else is on":  {beforeBase: "Mine", kept: true},
		"a trailer that is another run's": {beforeHead: "Picked" + trailer + "2", kept: true},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			add := func(parent, message string) string {
				if message == "" {
					return parent
				}
				return f.commit(parent, message)
			}
			base := add(f.main, c.beforeBase)
			head := f.commit(add(base, c.beforeHead), "Squashed"+trailer)
			_, list := f.plan(base, head, add(head, c.afterHead))
			if why := list.Runs[0].Kept; strings.Contains(why, "a person's commit") != c.kept || !c.kept && why != "" {
				t.Errorf("the reason to keep it is %q", why)
			}
		})
	}
}

func TestACommitMadeWhileItAsksKeepsTheRun(t *testing.T) {
	f := newFixture(t)
	head := f.commit(f.main, "Squashed"+trailer)
	c, list := f.plan(f.main, head, head)
	late := f.commit(head, "Mine")
	f.move("work", head, late)
	if err := c.Remove(t.Context(), list); err == nil || list.Runs[0].Removed {
		t.Errorf("got the error %v, and removed is %t", err, list.Runs[0].Removed)
	}
	if tip, _, _ := f.repo.Resolve("work"); tip != late || len(must(f.repo.RunIDs())) != 1 {
		t.Errorf("the branch is at %q, and the runs are %q", tip, must(f.repo.RunIDs()))
	}
}
