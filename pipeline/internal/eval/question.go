package eval

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/edit"
	"github.com/pullwright/pullwright/pipeline/internal/eval/task"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
)

// question is how the bare model is asked, and the way from its reply to changes.
type question struct {
	user, begun string
	stop        []string
	read        func(reply string) []repofs.Change
}

// stops end a reply where the function and any helpers that follow it are over.
var stops = map[string][]string{
	task.Python: {"```", "\n#", "\nprint", "\nif ", "\nassert", "\ndef test", "\ndef check(", "\ndef main", "\nimport unittest", "\nimport doctest"},
	task.Go:     {"```", "\nfunc main(", "\nfunc Test"},
}

var languageNames = map[string]string{task.Python: "Python", task.Go: "Go"}

// question asks for a function's body where the reply can be begun, as small models do best at that.
// Otherwise it shows the files that the real change edits, whole.
func (w work) question(mayBegin bool) (q question, err error) {
	if w.function != nil && mayBegin {
		return forFunction(w.function), nil
	}
	files, err := w.judge.codeFiles()
	for _, file := range files {
		if data, err := w.base.Read(file); err == nil {
			content, _ := text.Decode(data) // a binary file shows as empty
			q.user += file + "\n" + text.Fence(lang.Language(file), content) + "\n\n"
		}
	}
	if f := w.function; f != nil && f.Buggy {
		q.user += "This test fails:\n" + text.Fence(f.Language, f.Start[f.TestFile]) + "\n\n"
	}
	q.user += w.Request + "\n\n" + edit.Instructions
	q.read = func(reply string) []repofs.Change {
		applied, _ := edit.Apply(reply, edit.Target{Tree: w.base, Files: files}) // a reply that cannot be used changes nothing
		return applied.Changes
	}
	return q, err
}

func forFunction(f *task.Function) question {
	head := strings.TrimRight(f.Head, "\n")
	q := question{user: fmt.Sprintf("Write the complete, working implementation of the %s function `%s`.", languageNames[f.Language], f.Name)}
	if f.Buggy {
		q.user = fmt.Sprintf("The function `%s` has a bug:\n%s\nThis test fails:\n%s\nSend the fixed function.",
			f.Name, text.Fence(f.Language, f.Start[f.File]), text.Fence(f.Language, f.Start[f.TestFile]))
	}
	if f.Language == task.Python {
		// Begun as Pullwright begins it: without the indentation, a small model takes the docstring for the function's end.
		head += "\n   "
	}
	q.begun, q.stop = "```"+f.Language+"\n"+head, stops[f.Language]
	q.read = func(reply string) []repofs.Change {
		body, _, _ := strings.Cut(reply, "```")
		return task.Files{f.File: f.Start.Tidied(f.File, definitions(f.File, head+body))}.Changes()
	}
	return q
}

// definitions drops what a model adds after its answer, such as examples, prose and second versions.
func definitions(file, source string) string {
	var names []string
	end := len(source)
	for _, node := range lang.Split(file, []byte(source)) {
		if len(names) > 0 && (node.Kind == lang.Statement || node.Name != "" && slices.Contains(names, node.Name)) {
			end = node.Start
			break
		}
		if node.Kind == lang.Function {
			names = append(names, node.Name)
		}
	}
	return strings.TrimRight(source[:end], " \t\n") + "\n"
}
