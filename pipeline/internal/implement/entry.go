package implement

import (
	"slices"
	"strconv"
	"strings"

	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/pipeline/internal/changelog"
)

// addEntry writes the plan's changelog entry with the run's first code, unless the model has written one or is to.
func (d *draft) addEntry() error {
	rec := d.run.Record
	if d.task.Kind != "" || d.review != "" || rec.Changelog == nil || rec.Stage1().Plan.Entry == nil || d.tree.Hash() == d.from.Hash() {
		return nil
	}
	changed, err := d.run.Base.Differing(d.tree)
	planned := slices.ContainsFunc(d.later(), func(task record.Task) bool { return slices.ContainsFunc(task.Files, rec.Changelog.Holds) })
	if err != nil || planned || slices.ContainsFunc(changed, rec.Changelog.Holds) || !slices.ContainsFunc(changed, changelog.IsCode) {
		return err
	}
	change, ok := changelog.Write(*rec.Changelog, d.tree, *rec.Stage1().Plan.Entry, d.issue())
	if permitted := ok && d.run.CheckPath(d.run.Base, change.Path) == nil; !permitted {
		d.run.Notice("Changes here carry a changelog entry, and none could be written to %s.", rec.Changelog.File)
		return nil
	}
	d.tree, err = d.tree.With([]repofs.Change{change})
	return err
}

// issue is the number of the issue that the run is for, or that a local request says it closes, or 0.
func (b *Builder) issue() int {
	number := b.run.Record.Change("", nil).Issue
	for _, line := range b.closing() {
		if _, digits, own := strings.Cut(line, " #"); own && number == 0 {
			number, _ = strconv.Atoi(digits) // 0 if it is too long to be one
		}
	}
	return number
}
