package plan

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/audit"
	"github.com/pullwright/pullwright/internal/settings"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
)

var entryPoint = regexp.MustCompile(`(^|/)(__init__|__main__|main|cli|index|setup)\.\w+$`)

// testFirst returns a task that writes a failing test before the code, if the run should have one.
func (p *planner) testFirst(plan *audit.Plan) (audit.Task, bool) {
	var files []string
	for _, task := range plan.Tasks {
		files = append(files, task.Files...)
	}
	mode := p.run.Settings.WriteTests
	if mode == settings.Auto && p.run.Settings.Effort == settings.Thorough {
		mode = settings.Always
	}
	covered := p.run.Settings.Test != "" || len(plan.MustPass) > 0 || slices.ContainsFunc(files, lang.IsTest)
	if mode == settings.Never || mode == settings.Auto && covered {
		return audit.Task{}, false
	}
	// The last file of the plan is the likeliest to do what the request describes; entry points only call it.
	sources := slices.DeleteFunc(slices.Clone(files), lang.IsTest)
	slices.Reverse(sources)
	entryPoints := slices.DeleteFunc(slices.Clone(sources), func(file string) bool { return !entryPoint.MatchString(file) })
	for _, source := range append(slices.DeleteFunc(sources, entryPoint.MatchString), entryPoints...) {
		file := p.testFile(source, files)
		if file == "" {
			continue
		}
		return audit.Task{
			ID: "t0", Kind: audit.KindTest, Title: "Test: " + p.run.Record.Request.Title, Files: []string{file},
			Description: "A short test of what the request asks for, written before the code.",
		}, true
	}
	if mode == settings.Always {
		p.run.Notice("No test was written first: the plan changes no file whose tests Pullwright can run.")
	}
	return audit.Task{}, false
}

// testFile names a new file for a test of source, or "" if nothing here would run it. It is always
// new, so that a test which turns out wrong can be taken out whole.
func (p *planner) testFile(source string, planned []string) string {
	for n := range 100 {
		suffix := ""
		if n > 0 {
			suffix = fmt.Sprint(n + 1)
		}
		file := p.testName(source, suffix)
		if _, exists := p.run.Base.Stat(file); file == "" || p.run.CheckPath(p.run.Base, file) != nil {
			return ""
		} else if !exists && !slices.Contains(planned, file) {
			return file
		}
	}
	return ""
}

func (p *planner) testName(source, suffix string) string {
	ext := path.Ext(source)
	dir, stem := path.Dir(source), strings.TrimSuffix(path.Base(source), ext)
	if strings.HasPrefix(stem, "__") && dir != "." {
		stem = path.Base(dir)
	}
	stem += suffix
	hasRunner := len(p.run.Record.Context.Commands) > 0
	switch {
	case ext == ".py":
		return path.Join(p.testFolder(dir, ext), "test_"+strings.Trim(stem, "_")+ext)
	case !hasRunner:
		return ""
	case ext == ".go":
		return path.Join(dir, stem+"_test.go")
	case slices.Contains([]string{".js", ".mjs", ".cjs", ".jsx", ".ts", ".tsx"}, ext):
		return path.Join(p.testFolder(dir, ext), stem+".test"+ext)
	case ext == ".rs" && strings.Contains("/"+source, "/src/"):
		crate, _, _ := strings.Cut("/"+source, "/src/")
		return path.Join(strings.TrimPrefix(crate, "/"), "tests", stem+ext)
	case ext == ".java" && strings.Contains(source, "src/main/"):
		return path.Join(strings.Replace(dir, "src/main/", "src/test/", 1), stem+"Test"+ext)
	}
	return ""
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
