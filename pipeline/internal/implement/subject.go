package implement

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/audit"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
	"github.com/pullwright/pullwright/pipeline/internal/wording"
)

// rewriteLines is the longest function that is written anew: a model that cannot see the old body
// cannot keep what only that body knew.
const rewriteLines = 30

// subject is the one function that a task is about, as it stands in the last good tree. A reply that is begun
// with its head is short, and can be drawn many times for little.
type subject struct {
	lang.Def
	file, head, body string
	// alone says that the task has no other source file, and that no attempt has changed another definition.
	alone bool
}

// findSubject returns the short function that the request names first, or nil. One that lacks its body goes before any other.
func (j *job) findSubject() *subject {
	if j.task.Kind == audit.KindTest {
		return nil
	}
	words := wording.Names(j.run.Words() + " " + j.task.Title)
	files := slices.DeleteFunc(slices.Clone(j.task.Files), func(file string) bool {
		_, exists := j.from.Stat(file)
		return exists && lang.IsTest(file)
	})
	var named []*subject
	for _, file := range files {
		source, _ := j.from.Read(file) // a file that is yet to be written has no definitions
		for _, def := range lang.Named(file, source, words) {
			function := strings.ReplaceAll(string(source[def.Start:def.End]), "\r\n", "\n") + "\n"
			if head := headOf(file, []byte(function)); head != "" {
				named = append(named, &subject{Def: def, file: file, head: head, body: strings.TrimSuffix(function[len(head):], "\n")})
			}
		}
	}
	stubs := slices.DeleteFunc(slices.Clone(named), func(s *subject) bool { return !s.Stub })
	if len(stubs) > 0 {
		named = stubs
	}
	if len(named) == 0 {
		return nil
	}
	s := slices.MinFunc(named, func(a, b *subject) int { return slices.Index(words, a.Word()) - slices.Index(words, b.Word()) })
	s.alone = len(files) == 1 && len(stubs) <= 1 && !slices.ContainsFunc(j.committed(), func(a *audit.Attempt) bool { return j.strays(a, s) })
	return s
}

// strays reports whether an attempt changed another file, or another of the definitions that were there.
func (j *job) strays(attempt *audit.Attempt, s *subject) bool {
	tree, err := j.run.Repo.Snapshot(attempt.Commit)
	if err != nil || slices.ContainsFunc(attempt.Files, func(f audit.File) bool { return f.Path != s.file }) {
		return true
	}
	before, _ := j.from.Read(s.file) // the subject was found in it
	after, _ := tree.Read(s.file)    // a deleted file has lost every definition
	return slices.ContainsFunc(lang.Scan(s.file, before), func(def lang.Def) bool {
		return (def.End <= s.Start || def.Start >= s.End) && !bytes.Contains(after, before[def.Start:def.End])
	})
}

// unwritten reports whether the task is to give this function its body.
func (s *subject) unwritten() bool { return s != nil && s.alone && s.Stub }

// documented reports whether the head says what the function is to do.
func (s *subject) documented() bool {
	return len(wording.Words(s.head)) >= len(wording.Words(s.Signature))+8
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

// copies reports whether this model has answered with the code that it was shown.
func (j *job) copies() bool {
	return slices.ContainsFunc(j.result.Attempts, func(a *audit.Attempt) bool { return a.Cause == audit.CauseNoChange })
}

// rambles reports whether a reply of this model has failed to end, as when it goes through the whole file for one function.
func (j *job) rambles() bool {
	return slices.ContainsFunc(j.result.Attempts, func(a *audit.Attempt) bool { return a.Cause == audit.CauseCutOff })
}

// hidesBody reports whether the model is to write the subject from its head. A small model copies the body that
// it is shown, be that a stub or a faulty one, however it is asked.
func (d *draft) hidesBody() bool {
	if d.subject.unwritten() { // a fault that is not the body's needs the whole file, and every form of edit
		badForm := d.refused != nil && d.refused.Cause == audit.CauseBadEdit && d.refusalsInARow()%2 == 0
		return !badForm && (d.strategy != audit.Repair || d.failed.Tests != nil)
	}
	s := d.subject
	if s == nil || s.Stub || d.escalated || d.strategy == audit.Repair {
		return false
	}
	return d.copies() || s.alone && (d.rambles() || d.strategy == audit.Fresh && s.documented())
}

// subjectOrder asks for the subject's body.
func (d *draft) subjectOrder() order {
	s := d.subject
	o := order{
		files: []string{s.file}, begin: s.file, focus: s.Name, head: s.opening(),
		// Later draws go without the statement and the errors, which may be what misled the earlier ones.
		lean:        s.documented() && !d.escalated && (d.strategy == audit.Fresh || d.refused != nil),
		instruction: fmt.Sprintf("Write a complete, working implementation of `%s` anew, so that it does what the request asks.", s.Name),
	}
	if s.Stub {
		o.instruction = fmt.Sprintf("Write the complete, working implementation of `%s`.", s.Name)
	}
	return o
}

// headOf returns a function's lines before its body: comments, signature and docstring.
// It returns "" for a function on one line, or with a long body.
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
	if !opened || bytes.Count(function[end:], []byte("\n")) > rewriteLines {
		return ""
	}
	return string(function[:end])
}
