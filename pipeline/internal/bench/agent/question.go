package agent

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/bench/meter"
	"github.com/pullwright/pullwright/pipeline/internal/bench/task"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
)

// Style is how the bare model is asked.
type Style struct {
	Anew    bool // a buggy function is written anew, with neither its body nor the test in sight
	Unbegun bool // the reply is not begun for the model, as not every template lets it continue one
}

func (s Style) variant() string {
	var words []string
	if s.Anew {
		words = append(words, "anew")
	}
	if s.Unbegun {
		words = append(words, "unbegun")
	}
	return strings.Join(words, "-")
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
	if t.Function == "" {
		return s.forProject(t)
	}
	file, head := t.Edit[0], strings.TrimRight(t.Head, "\n")
	q := question{user: fmt.Sprintf("Write the complete, working implementation of the %s function `%s`.", languageNames[t.Language], t.Function)}
	if t.Mode == task.Fix && !s.Anew {
		q.user = fmt.Sprintf("The function `%s` has a bug:\n%s\nThis test fails:\n%s\nSend the fixed function.",
			t.Function, text.Fence(t.Language, t.Start[file]), text.Fence(t.Language, t.Start[t.Hidden.Paths()[0]]))
	} else if s.Unbegun {
		q.user += "\n" + text.Fence(t.Language, head)
	}
	if s.Unbegun {
		q.user += "\nReply with the code only, and leave out the comments."
		q.read = func(reply string) task.Files {
			code := reply
			if found := blocks(reply); len(found) > 0 {
				code = found[0].code
			}
			return task.Files{file: t.Start.Tidied(file, replaced(file, t.Start[file], code))}
		}
		return q
	}
	if t.Language == task.Python {
		// Begun as Pullwright begins it: without the indentation, a small model takes the docstring for the function's end.
		head += "\n   "
	}
	q.begun, q.stop = "```"+t.Language+"\n"+head, stops[t.Language]
	q.read = func(reply string) task.Files {
		body, _, _ := strings.Cut(reply, "```")
		return task.Files{file: t.Start.Tidied(file, definitions(file, head+body))}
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

// replaced is a file with the definitions of code in place of its own. Go's imports are left to Tidied.
func replaced(file, source, code string) string {
	code = definitions(file, code)
	sent := lang.Split(file, []byte(code))
	var kept []string
	for _, node := range lang.Split(file, []byte(source)) {
		if node.Name == "" || !slices.ContainsFunc(sent, func(n lang.Node) bool { return n.Name == node.Name }) {
			kept = append(kept, source[node.Start:node.End])
		}
	}
	for _, node := range sent {
		if lang.Language(file) != lang.Go || node.Kind != lang.Package && node.Kind != lang.Import {
			kept = append(kept, code[node.Start:node.End])
		}
	}
	return strings.Join(kept, "\n\n") + "\n"
}

// forProject shows the whole repository, and asks for whole files.
func (s Style) forProject(t task.Task) (q question) {
	for _, file := range t.Start.Paths() {
		if t.Start[file] != "" && !strings.HasPrefix(file, ".") {
			q.user += file + "\n" + text.Fence(lang.Language(file), t.Start[file]) + "\n\n"
		}
	}
	q.user += t.Request + "\n\nSend each of these files whole, as its path and a code block: " + strings.Join(t.Edit, ", ")
	if !s.Unbegun {
		q.begun = t.Edit[0] + "\n```" + t.Language
	}
	q.read = func(reply string) task.Files {
		files := task.Files{}
		for i, b := range blocks(q.begun + reply) {
			// A block without a name is taken for the file that was asked for in its place.
			file := sourcePath.FindString(b.before)
			if named := slices.IndexFunc(t.Edit, func(edit string) bool { return strings.HasSuffix("/"+edit, "/"+file) }); named >= 0 {
				file = t.Edit[named]
			} else if file == "" && i < len(t.Edit) {
				file = t.Edit[i]
			}
			if _, again := files[file]; !again && slices.Contains(t.Edit, file) {
				files[file] = t.Start.Tidied(file, b.code)
			}
		}
		return files
	}
	return q
}

var (
	sourcePath = regexp.MustCompile(`[\w/-]+\.(py|go)\b`)
	fenced     = regexp.MustCompile("(?s)([^\n]*)\n*```[^\n]*\n(.*?)(?:```|\\z)")
)

// block is fenced code, with the line before it.
type block struct{ before, code string }

func blocks(reply string) (found []block) {
	for _, match := range fenced.FindAllStringSubmatch(reply, -1) {
		found = append(found, block{match[1], match[2]})
	}
	return found
}
