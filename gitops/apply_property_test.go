package gitops

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	_ "github.com/pullwright/pullwright/internal/testing/seeded"
)

// editor makes random changes. Every line that it writes is unique, so it can be traced through a merge.
type editor struct {
	*rapid.T
	who   string
	ends  []string
	lines int
}

func (e *editor) line() string {
	e.lines++
	return fmt.Sprint(e.who, e.lines, ";", rapid.SampledFrom(e.ends).Draw(e.T, "end"))
}

func (e *editor) text(n int) (s string) {
	for range n {
		s += e.line()
	}
	return s
}

// change returns the files after a few edits. A new file pushes aside whatever has its place.
func (e *editor) change(before files) files {
	after := maps.Clone(before)
	set := func(path, content string) {
		maps.DeleteFunc(after, func(other, _ string) bool {
			return strings.HasPrefix(other, path+"/") || strings.HasPrefix(path, other+"/")
		})
		after[path] = content
	}
	anyPath := rapid.SampledFrom([]string{"new", "d/new", "a/inner", "d", "b"})
	for range rapid.IntRange(1, 3).Draw(e.T, "edits") {
		if len(after) == 0 {
			break
		}
		path := rapid.SampledFrom(slices.Sorted(maps.Keys(after))).Draw(e.T, "path")
		kind := rapid.SampledFrom([]string{"replace", "insert", "rename", "drop", "add", "delete", "link", "binary"}).Draw(e.T, "kind")
		lines := slices.Collect(strings.Lines(after[path]))
		if len(lines) < 2 && slices.Contains([]string{"replace", "insert", "drop"}, kind) {
			kind = "binary"
		}
		at := rapid.IntRange(0, max(len(lines)-1, 0)).Draw(e.T, "at")
		if e.who == "you" { // small numbers are drawn most, so the two sides start from opposite ends
			at = max(len(lines)-1, 0) - at
		}
		switch kind {
		case "replace":
			after[path] = strings.Join(slices.Replace(lines, at, at+1, e.line()), "")
		case "insert":
			after[path] = strings.Join(slices.Insert(lines, at, e.line()), "")
		case "drop":
			after[path] = strings.Join(slices.Delete(lines, at, at+1), "")
		case "rename":
			content := after[path]
			delete(after, path)
			set(anyPath.Draw(e.T, "to"), content)
		case "add":
			set(anyPath.Draw(e.T, "new"), e.text(2))
		case "delete":
			delete(after, path)
		case "link":
			after[path] = "-> " + strings.TrimSpace(e.line())
		case "binary":
			after[path] = "\x00\xff" + e.line()
		}
	}
	return after
}

func allLines(contents files) (lines []string) {
	for _, content := range contents {
		lines = slices.AppendSeq(lines, strings.Lines(content))
	}
	return lines
}

func TestApplyNeverLosesAnEdit(t *testing.T) {
	dir := newRepo(t)
	config := string(must(os.ReadFile(filepath.Join(dir, ".git", "config"))))
	state := func() string {
		return string(must(os.ReadFile(filepath.Join(dir, ".git", "index")))) + readLine(filepath.Join(dir, ".git", "refs", "heads", "main"))
	}
	seen := map[string]int{}
	rapid.Check(t, func(rt *rapid.T) {
		autocrlf := rapid.SampledFrom([]string{"false", "true", "input"}).Draw(rt, "autocrlf")
		put(t, dir, files{".git/config": config + "[core]\nautocrlf=" + autocrlf + "\n"})
		r := must(Open(dir))
		defer r.Close()
		old := &editor{T: rt, who: "old", ends: []string{"\n"}}
		base := files{"a": old.text(9), "b": old.text(9), "d/c": old.text(9)}
		result := (&editor{T: rt, who: "run", ends: []string{"\n"}}).change(base)
		checkedOut := maps.Clone(base)
		if rapid.Bool().Draw(rt, "CRLF on disk") {
			for path, content := range base {
				checkedOut[path] = strings.ReplaceAll(content, "\n", "\r\n")
			}
		}
		yours := (&editor{T: rt, who: "you", ends: []string{"\n", "\r\n", " \t\n"}}).change(checkedOut)
		from := commitOf(r, "", base)
		to := commitOf(r, from, result)
		rewrite(t, dir, yours)
		head := rapid.SampledFrom([]string{from, commitOf(r, from, yours)}).Draw(rt, "HEAD")
		put(t, dir, files{".git/refs/heads/main": head + "\n"})
		runGit(t, dir, "read-tree", head)
		before := state()

		applied, conflicts, err := r.Apply(t.Context(), from, to)
		got := onDisk(t, dir)
		switch {
		case err != nil:
			rt.Fatal(err)
		case state() != before:
			rt.Fatal("HEAD or the index changed")
		case len(conflicts) > 0:
			if seen["conflict"]++; !maps.Equal(got, yours) {
				rt.Fatalf("after a conflict the files are %q, and were %q", got, yours)
			}
			return
		}
		for _, file := range applied {
			seen[file.Action]++
		}
		checkMerge(rt, base, result, yours, got)
		if again, conflicts, err := r.Apply(t.Context(), from, to, to); len(again)+len(conflicts) > 0 || err != nil || !maps.Equal(onDisk(t, dir), got) {
			rt.Fatalf("applying again gave %v, %v, %v", again, conflicts, err)
		}
	})
	t.Log(seen)
	for _, what := range []string{"conflict", "merged", "modified", "added", "deleted"} {
		if seen[what] == 0 {
			t.Errorf("no case had a file that was %q", what)
		}
	}
}

// checkMerge holds a clean merge to what both sides did.
func checkMerge(rt *rapid.T, base, result, yours, got files) {
	lines := allLines(got)
	has := func(lines []string, line string) bool {
		return slices.ContainsFunc(lines, func(other string) bool { return strings.TrimSpace(other) == strings.TrimSpace(line) })
	}
	for _, line := range allLines(yours) {
		if strings.Contains(line, "you") && !slices.Contains(lines, line) {
			rt.Fatalf("your %q is lost: %q", line, got)
		}
	}
	for _, line := range allLines(result) {
		if strings.Contains(line, "run") && !has(lines, line) {
			rt.Fatalf("the run's %q is missing: %q", line, got)
		}
	}
	for path, content := range base {
		for line := range strings.Lines(content) {
			kept := has(allLines(yours), line) && has(allLines(result), line)
			if kept && !has(lines, line) || !kept && yours[path] != "" && result[path] != "" && has(allLines(files{"": got[path]}), line) {
				rt.Fatalf("%q should be there: %t, in %q", line, kept, got)
			}
		}
	}
	for path, content := range yours {
		if base[path] == result[path] && got[path] != content {
			rt.Fatalf("%s is not the run's business, and went from %q to %q", path, content, got[path])
		}
	}
	for path := range got {
		if yours[path] == "" && result[path] == "" {
			rt.Fatalf("%s came from nowhere", path)
		}
	}
}
