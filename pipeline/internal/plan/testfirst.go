package plan

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/settings"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
	"github.com/pullwright/pullwright/pipeline/internal/view"
)

var entryPoint = regexp.MustCompile(`(^|/)(__init__|__main__|main|cli|index|setup)\.\w+$`)

// testFirst returns a task that writes a failing test before the code, if the run should have one.
func (p *planner) testFirst(plan *record.Plan) (record.Task, bool) {
	files := filesOf(plan.Tasks)
	mode := p.run.Settings.WriteTests
	if mode == settings.Auto && p.run.Settings.Effort == settings.Thorough {
		mode = settings.Always
	}
	covered := p.run.Settings.Test != "" || len(plan.MustPass) > 0 || slices.ContainsFunc(files, lang.IsTest)
	if mode == settings.Never || mode == settings.Auto && covered {
		return record.Task{}, false
	}
	// The last file of the plan is the likeliest to do what the request describes; entry points only call it.
	sources := slices.DeleteFunc(slices.Clone(files), lang.IsTest)
	slices.Reverse(sources)
	entryPoints := slices.DeleteFunc(slices.Clone(sources), func(file string) bool { return !entryPoint.MatchString(file) })
	for _, source := range append(slices.DeleteFunc(sources, entryPoint.MatchString), entryPoints...) {
		file := p.testFile(source)
		if file == "" {
			continue
		}
		return record.Task{
			ID: "t0", Kind: record.KindTest, Title: "Test: " + p.run.Record.Request.Title, Files: []string{file},
			Description: "One short, new test of what the request asks for, written before the code, in the style of its neighbours. Leave the existing tests out of the reply.",
		}, true
	}
	if mode == settings.Always {
		p.run.Notice("No test was written first: the plan changes no file whose tests Pullwright can run.")
	}
	return record.Task{}, false
}

// testFile returns the file for a test of source, or "" if nothing here would run it. That is the one with the tests of
// source, if there is one, and else a new one.
func (p *planner) testFile(source string) string {
	file := p.testName(source)
	if near := p.reader.NearestTest(source, p.located); near != "" && !p.exists(file) && p.exists(source) && len(p.run.Record.Context.Commands) > 0 {
		otherPackage := lang.Language(source) == lang.Go && path.Dir(near) != path.Dir(source)
		if !otherPackage && (view.SameSubject(near, source) || slices.Contains(p.located, near)) {
			file = near
		}
	}
	if file == "" || p.run.CheckPath(p.run.Base, file) != nil {
		return ""
	}
	return file
}

func (p *planner) testName(source string) string {
	ext := path.Ext(source)
	dir, stem := path.Dir(source), strings.TrimSuffix(path.Base(source), ext)
	l := lang.Of(source)
	if l.TestFor == nil || len(p.run.Record.Context.Commands) == 0 && l.Name != lang.Python { // Python brings its own runner
		return ""
	}
	return l.TestFor(dir, stem, ext, func() string { return p.testFolder(dir, ext) })
}

// testFolder returns the folder of the existing test nearest to dir, or else dir.
func (p *planner) testFolder(dir, ext string) string {
	entries, _ := p.run.Base.Files() // the listing succeeded when the files were located
	nearest, nearness := dir, -1<<30
	for _, entry := range entries {
		if path.Ext(entry.Path) != ext || !lang.IsTest(entry.Path) || !strings.Contains(path.Base(entry.Path), "test") {
			continue
		}
		a, b := strings.Split(dir, "/"), strings.Split(path.Dir(entry.Path), "/")
		shared := 0
		for shared < min(len(a), len(b)) && a[shared] == b[shared] {
			shared++
		}
		if score := 100*shared - len(b); score > nearness {
			nearest, nearness = path.Dir(entry.Path), score
		}
	}
	return nearest
}
