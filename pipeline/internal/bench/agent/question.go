package agent

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/bench/meter"
	"github.com/pullwright/pullwright/pipeline/internal/bench/task"
	"github.com/pullwright/pullwright/pipeline/internal/defs"
)

// Style is how the bare model is asked.
type Style struct {
	Anew bool // a buggy function is written anew, with neither its body nor the test in sight
}

func (s Style) variant() string {
	if s.Anew {
		return "anew"
	}
	return ""
}

// question is a prompt, and the way from its reply to files.
type question struct {
	user, begun string
	stop        []string
	read        func(reply string) task.Files
}

func (q question) messages() []meter.Message {
	messages := []meter.Message{{Role: "user", Content: q.user}}
	if q.begun != "" {
		messages = append(messages, meter.Message{Role: "assistant", Content: q.begun})
	}
	return messages
}

// stops end a reply where the function and any helpers that follow it are over.
var stops = map[string][]string{
	task.Python: {"```", "\n#", "\nprint", "\nif ", "\nassert", "\ndef test", "\ndef check(", "\ndef main", "\nimport unittest", "\nimport doctest"},
	task.Go:     {"```", "\nfunc main(", "\nfunc Test"},
}

var languageNames = map[string]string{task.Python: "Python", task.Go: "Go"}

func (s Style) question(t task.Task) question {
	// The line's end is left to the model, as most tokenizers join it to the indentation that follows.
	file, head := t.Edit[0], strings.TrimRight(t.Head, "\n")
	q := question{
		user:  fmt.Sprintf("Write the %s function `%s`.", languageNames[t.Language], t.Function),
		begun: "```" + t.Language + "\n" + head,
		stop:  stops[t.Language],
		read: func(reply string) task.Files {
			body, _, _ := strings.Cut(reply, "```")
			if t.Language == task.Python && strings.HasPrefix(body, "  ") {
				body = "\n" + body
			}
			return task.Files{file: definitions(file, head+body)}
		},
	}
	if t.Mode == task.Fix && !s.Anew {
		q.user = fmt.Sprintf("The function `%s` has a bug:\n%s\nThis test fails:\n%s\nSend the fixed function.",
			t.Function, text.Fence(t.Language, t.Start[file]), text.Fence(t.Language, t.Start[t.Hidden.Paths()[0]]))
	}
	return q
}

// definitions drops what a model adds after its answer, such as examples, prose and second versions.
func definitions(file, source string) string {
	var names []string
	end := len(source)
	for _, node := range defs.Split(file, []byte(source)) {
		if len(names) > 0 && (node.Kind == defs.Statement || node.Name != "" && slices.Contains(names, node.Name)) {
			end = node.Start
			break
		}
		if node.Kind == defs.Function {
			names = append(names, node.Name)
		}
	}
	return strings.TrimRight(source[:end], " \t\n") + "\n"
}
