package build

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/audit"
	"github.com/pullwright/pullwright/pipeline/internal/defs"
	"github.com/pullwright/pullwright/pipeline/internal/testguard"
	"github.com/pullwright/pullwright/pipeline/internal/wording"
)

// rewriteLines is the longest function that is written anew: a model that cannot see the old body
// cannot keep what only that body knew.
const rewriteLines = 30

// rewrite returns an order to write one function anew, if this model has answered with the code that it was shown.
// A small model copies a faulty body however it is asked, so the body is hidden and the reply is begun with its head.
func (d *draft) rewrite(files []string) (order, bool) {
	copied := slices.ContainsFunc(d.result.Attempts, func(a *audit.Attempt) bool { return a.Cause == audit.CauseNoChange })
	if !copied || d.escalated || d.strategy == audit.Repair || d.task.Kind == audit.KindTest {
		return order{}, false
	}
	words := wording.Words(d.run.Words() + " " + d.task.Title)
	var chosen order
	earliest := len(words)
	for _, file := range slices.DeleteFunc(slices.Clone(files), testguard.IsTest) {
		source, _ := d.tree.Read(file) // a file that is yet to be written has no definitions
		for _, def := range defs.Scan(file, source) {
			at := slices.Index(words, strings.ToLower(def.Name[strings.LastIndexByte(def.Name, '.')+1:]))
			if at < 0 || at >= earliest || def.Kind != defs.Function && def.Kind != defs.Method {
				continue
			}
			if head := headOf(file, source[def.Start:def.End]); head != "" {
				earliest, chosen = at, order{
					files: []string{file}, begin: file, head: head, focus: def.Name, hide: def,
					instruction: fmt.Sprintf("Write `%s` anew, so that it does what the request asks. Reply with one fenced block that holds only that definition.", def.Name),
				}
			}
		}
	}
	return chosen, chosen.head != ""
}

// headOf returns a function's lines before its body: comments, signature and docstring.
// It returns "" for a function on one line, or with a long body.
func headOf(file string, function []byte) string {
	opener, end, opened := "{", 0, false
	if defs.Language(file) == "python" {
		opener = ":"
	}
	masked := defs.Mask(file, function)
	for line := range bytes.Lines(function) {
		code := strings.Trim(string(masked[end:end+len(line)]), " \t\r\n\"'"+string([]rune{defs.InComment, defs.InString}))
		if opened && (code != "" || len(bytes.TrimSpace(line)) > 0 && masked[end+len(line)-len(bytes.TrimLeft(line, " \t"))] == defs.InComment) {
			break
		}
		end, opened = end+len(line), opened || strings.HasSuffix(code, opener)
	}
	if !opened || end == len(function) || bytes.Count(function[end:], []byte("\n")) > rewriteLines {
		return ""
	}
	return strings.ReplaceAll(string(function[:end]), "\r\n", "\n")
}
