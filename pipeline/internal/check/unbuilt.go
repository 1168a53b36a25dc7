package check

import (
	"bytes"
	"context"
	"fmt"
	"go/build"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/pipeline/internal/run"
	"github.com/pullwright/pullwright/pipeline/internal/suite"
	"github.com/pullwright/pullwright/pipeline/internal/undefined"
)

// This file covers the code that neither a compiler nor a linter of the repository will read.

var buildTags = lazy.MustCompile(`-tags[= ]["']?([\w.,]+)`)

// unbuilt names the Go files that their build constraints keep out of every check.
func unbuilt(r *run.Run, w Work, written []string) []record.Check {
	if !slices.ContainsFunc(written, func(file string) bool { return path.Ext(file) == ".go" }) {
		return nil
	}
	target := build.Default
	target.JoinPath = path.Join
	target.OpenFile = func(file string) (io.ReadCloser, error) {
		data, err := w.To.Read(file)
		return io.NopCloser(bytes.NewReader(data)), err
	}
	for _, m := range buildTags.FindAllStringSubmatch(strings.Join(Commands(w.To, r.Settings), "\n"), -1) {
		target.BuildTags = append(target.BuildTags, strings.Split(m[1], ",")...)
	}
	left := slices.DeleteFunc(slices.Clone(written), func(file string) bool {
		if path.Ext(file) != ".go" || strings.Contains("/"+file, "/testdata/") {
			return true
		}
		built, err := target.MatchFile(path.Split(file))
		return built || err != nil
	})
	if len(left) == 0 {
		return nil
	}
	detail := fmt.Sprintf("nothing built or tested %s, which a build constraint leaves out on %s/%s", strings.Join(left, ", "), target.GOOS, target.GOARCH)
	return []record.Check{{Name: "build", Status: record.StatusSkipped, Detail: detail}}
}

// undefinedNames waits for the task that completes the plan, as an earlier one may use what a later one defines.
func undefinedNames(ctx context.Context, r *run.Run, w Work, written []string) []record.Check {
	files := slices.DeleteFunc(slices.Clone(written), func(file string) bool {
		return !w.Finished || !undefined.Covers(file) || fixture.MatchString(file)
	})
	if files = suite.Unlinted(w.To, suiteConfig(r.Settings), files); len(files) == 0 {
		return nil
	}
	if faults := undefined.Find(ctx, r.Base, w.To, files); len(faults) > 0 {
		return []record.Check{verdict("undefined names", "", faults, "")}
	}
	return nil
}

var fixture = lazy.MustCompile(`(^|/)(testdata|_*fixtures_*)/`)
