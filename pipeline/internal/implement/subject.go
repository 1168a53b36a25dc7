package implement

import (
	"bytes"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/pipeline/internal/ask"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
	"github.com/pullwright/pullwright/pipeline/internal/view"
)

// This file begins replies. That is for a small model on a task that is one function, and for any model after chatter.

// subjectLines is the length of the longest function that is drawn whole, again and again.
const subjectLines = 60

// subject is the one function that a task is about, as it stood when the task began.
type subject struct {
	lang.Def
	file, head, body string
}

// onlyFile returns the task's file, if it has only one and that is source.
func (j *job) onlyFile() string {
	if len(j.task.Files) != 1 || lang.Language(j.task.Files[0]) == "" {
		return ""
	}
	return j.task.Files[0]
}

// findSubject returns the one short function of the task's one file that the request names as code, or nil. Of several, one
// that lacks its body counts. It is nil once an attempt has changed anything else, which drawing again would undo.
func (j *job) findSubject(past []*record.Attempt) *subject {
	file := j.onlyFile()
	if file == "" || j.task.Kind == record.KindTest {
		return nil
	}
	reader := view.NewReader(j.index, j.from)
	named := reader.NamedIn([]string{file}, view.NewQuery(j.requestText()))
	source, _ := j.from.Read(file) // a file that is yet to be written has no definitions
	all := lang.Scan(file, source)
	defs := slices.DeleteFunc(slices.Clone(all), func(def lang.Def) bool {
		return !slices.Contains(named, view.Definition{Path: file, Name: def.Name, Function: true})
	})
	if stubs := slices.DeleteFunc(slices.Clone(defs), func(def lang.Def) bool { return !def.Stub }); len(stubs) > 0 {
		defs = stubs
	}
	if len(defs) != 1 {
		return nil
	}
	function := strings.ReplaceAll(string(source[defs[0].Start:defs[0].End]), "\r\n", "\n") + "\n"
	s := &subject{Def: defs[0], file: file, head: headOf(file, []byte(function))}
	s.body = function[len(s.head):]
	if strings.Count(s.body, "\n") > subjectLines || slices.ContainsFunc(past, func(a *record.Attempt) bool { return a.Commit != "" && j.strays(a, s, source, all) }) {
		return nil
	}
	return s
}

// strays reports whether an attempt changed another file, or another of the definitions that were there.
func (j *job) strays(attempt *record.Attempt, s *subject, before []byte, defs []lang.Def) bool {
	tree, err := j.run.Repo.Snapshot(attempt.Commit)
	if err != nil || slices.ContainsFunc(attempt.Files, func(f record.File) bool { return f.Path != s.file }) {
		return true
	}
	after, _ := tree.Read(s.file) // a deleted file has lost every definition
	return slices.ContainsFunc(defs, func(def lang.Def) bool {
		return (def.End <= s.Start || def.Start >= s.End) && !bytes.Contains(after, before[def.Start:def.End])
	})
}

// fromHead reports whether the model is to write the subject's body after its head. A fault that is not the body's
// needs every form of edit.
func (d *draft) fromHead() bool {
	switch s := d.subject; {
	case s == nil || s.head == "":
		return false
	case d.move.Redraw:
		return true
	default:
		return s.Stub && (d.refused == nil || d.refused.Cause != record.CauseBadEdit) && (d.failed == nil || d.failed.Tests != nil)
	}
}

// begin begins the attempt's first reply, if the move says so, and ends it where its code does.
func (d *draft) begin(q *ask.Question) {
	if !d.move.Begin || d.calls > 0 {
		return
	}
	file := d.onlyFile()
	q.Begun = file + "\n```" + view.FenceLanguage(file) + "\n"
	if source, _ := d.tree.Read(file); d.subject != nil && !bytes.Contains(source, []byte("\n```")) {
		q.Stop = []string{ask.ClosingFence}
	}
	if d.fromHead() {
		q.Begun += d.subject.opening()
		if q.Stop != nil && lang.Language(file) == lang.Python { // a small model goes on with examples
			q.Stop = append(q.Stop, "\nprint(", "\nassert ", "\nif __name__")
		}
	}
}

// opening is the head as a reply is begun with it. After a docstring, a small model takes the function for finished
// unless the body's indentation follows. Its last space is left out, as tokenizers join that to the next word.
func (s *subject) opening() string {
	body := strings.TrimLeft(s.body, "\n")
	if indent := len(body) - len(strings.TrimLeft(body, " ")); indent > 1 && lang.Language(s.file) == lang.Python {
		return strings.TrimRight(s.head, "\n") + "\n" + body[:indent-1]
	}
	return strings.TrimRight(s.head, "\n")
}

// headOf returns a function's lines before its body: comments, signature and docstring.
// It returns "" for a function on one line.
func headOf(file string, function []byte) string {
	opener, end, opened := "{", 0, false
	if lang.Language(file) == "python" {
		opener = ":"
	}
	masked := lang.Mask(file, function)
	for line := range bytes.Lines(function) {
		code := strings.Trim(string(masked[end:end+len(line)]), " \t\r\n\"'"+string([]rune{lang.InComment, lang.InString}))
		if opened && (code != "" || len(bytes.TrimSpace(line)) > 0 && masked[end+len(line)-len(bytes.TrimLeft(line, " \t"))] == lang.InComment) {
			break
		}
		end, opened = end+len(line), opened || strings.HasSuffix(code, opener)
	}
	if !opened {
		return ""
	}
	return string(function[:end])
}
