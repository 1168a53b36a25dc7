package implement

import (
	"cmp"
	"context"
	"slices"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/settings"
	"github.com/pullwright/pullwright/pipeline/internal/run"
)

// ownTail returns the run's commits at the end of the branch, oldest first, and the commit below them: the base,
// a person's commit or a merge. Only these may be rewritten.
func (b *Builder) ownTail() (tail []gitops.Logged, below string, err error) {
	rec := b.run.Record
	own := rec.Commits()
	for below = rec.Head; below != rec.Base && slices.Contains(own, below); {
		commit, err := b.run.Repo.Logged(below)
		if err != nil {
			return nil, "", err
		}
		if len(commit.Parents) > 1 {
			break
		}
		tail, below = append(tail, commit), append(commit.Parents, "")[0]
	}
	slices.Reverse(tail)
	return tail, below, nil
}

// tasksOf lists the tasks whose work is in these commits of the branch.
func (b *Builder) tasksOf(commits ...gitops.Logged) (tasks []record.Task) {
	rec := b.run.Record
	for _, task := range rec.Tasks() {
		if result := rec.Result(task.ID); result != nil {
			now := rec.OnBranch(result.Commits())
			if slices.ContainsFunc(commits, func(c gitops.Logged) bool { return slices.Contains(now, c.ID) }) {
				tasks = append(tasks, task)
			}
		}
	}
	return tasks
}

// squash leaves one commit for each task, or for the run, as the setting asks. The tree stays as it is.
func (b *Builder) squash(ctx context.Context, passed bool) error {
	mode, rec := b.run.Settings.Squash, b.run.Record
	if mode != settings.SquashTask && mode != settings.SquashRun || rec.Head == "" {
		return nil
	}
	tail, tip, err := b.ownTail()
	if err != nil {
		return err
	}
	var groups [][]gitops.Logged
	for _, commit := range tail {
		last, tasks := len(groups)-1, b.tasksOf(commit)
		if last >= 0 && (mode == settings.SquashRun || len(tasks) == 0 || slices.Contains(taskIDs(b.tasksOf(groups[last]...)), tasks[0].ID)) {
			groups[last] = append(groups[last], commit)
		} else {
			groups = append(groups, []gitops.Logged{commit})
		}
	}
	rewrite := b.newRewrite(record.Squash, rec.Base)
	for _, group := range groups {
		if tip, err = b.squashGroup(ctx, rewrite, group, tip, passed); err != nil {
			return err
		}
	}
	if tip == rec.Head || tip == rec.Base { // a branch with no commit could not be shown
		return nil
	}
	return b.rewriteTo(rewrite, tip)
}

// squashGroup puts one commit for a group on parent, or none if the group changes nothing, and returns the new tip.
func (b *Builder) squashGroup(ctx context.Context, rewrite *record.Rewrite, group []gitops.Logged, parent string, passed bool) (string, error) {
	last := group[len(group)-1]
	if len(group) == 1 && append(last.Parents, "")[0] == parent {
		return last.ID, nil
	}
	from, err := b.run.Repo.Snapshot(parent)
	if err != nil {
		return "", err
	}
	tree, err := b.run.Repo.Snapshot(last.ID)
	if err != nil {
		return "", err
	}
	return b.replace(ctx, rewrite, group, parent, from, tree, passed)
}

// replace commits tree on parent, whose files are from, in place of a group of commits.
func (b *Builder) replace(ctx context.Context, rewrite *record.Rewrite, group []gitops.Logged, parent string, from, tree *gitops.Snapshot, passed bool) (string, error) {
	var ids []string
	for _, commit := range group {
		ids = append(ids, commit.ID)
	}
	if from.Hash() == tree.Hash() {
		rewrite.Dropped = append(rewrite.Dropped, ids...)
		return parent, nil
	}
	message := group[0].Message
	if len(group) > 1 {
		files, _, err := b.describe(from, tree)
		if err != nil {
			return "", err
		}
		message = b.word(b.summary(group, files, passed))
	}
	commit, err := b.store(ctx, tree, message, parent)
	rewrite.Commits = append(rewrite.Commits, record.Rewritten{Commit: commit, Replaces: ids})
	return commit, err
}

// summary is the message for several commits. passed is the verdict on the whole run.
func (b *Builder) summary(group []gitops.Logged, files []record.File, passed bool) message {
	rec, tasks := b.run.Record, b.tasksOf(group...)
	m := message{title: rec.Request.Title, files: files, tasks: taskIDs(tasks), passed: passed}
	why := b.goal()
	if len(tasks) == 1 && b.run.Settings.Squash != settings.SquashRun {
		m.title, why, m.passed = tasks[0].Title, b.why(tasks[0]), rec.Result(tasks[0].ID).Done()
	} else if rec.Review != nil && b.run.Settings.Squash == settings.SquashRun && len(rec.Adopted) == 0 {
		why = cmp.Or(rec.Review.Summary, why)
	}
	m.body = append([]string{why}, b.edits(files)...)
	m.closes = m.passed && slices.ContainsFunc(tasks, func(task record.Task) bool { return task.Kind == "" })
	return m
}

func taskIDs(tasks []record.Task) (ids []string) {
	for _, task := range tasks {
		ids = append(ids, task.ID)
	}
	return ids
}

func (b *Builder) newRewrite(kind, newBase string) *record.Rewrite {
	rec := b.run.Record
	return &record.Rewrite{Kind: kind, Results: len(rec.Results), At: run.Now(), OldBase: rec.Base, NewBase: newBase, OldHead: rec.Head}
}

// rewriteTo makes tip the branch's head. As for an attempt, the record is saved first.
func (b *Builder) rewriteTo(rewrite *record.Rewrite, tip string) error {
	rec := b.run.Record
	tree, err := b.run.Repo.Snapshot(tip)
	if err != nil {
		return err
	}
	rewrite.NewHead, rewrite.Tree = tip, tree.Hash()
	rec.Base, rec.Head, rec.Rewrites = rewrite.NewBase, tip, append(rec.Rewrites, rewrite)
	if err := b.run.Save("Rewrite: " + rewrite.Kind); err != nil {
		return err
	}
	return b.moveBranch()
}
