package skill

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pullwright/pullwright/internal/proc"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/skills"
)

// protocolVersion is the version of Input and Output. Fields are only added.
const protocolVersion = 1

// The values of Input.Step.
const (
	Execute     = "execute"
	Postprocess = "postprocess"
	Validate    = "validate"
)

// Input is what a skill's program reads.
type Input struct {
	SchemaVersion int    `json:"schema_version"`
	Step          string `json:"step"`
	Request       string `json:"request"`
	Task          struct {
		ID          string   `json:"task_id"`
		Title       string   `json:"title"`
		Description string   `json:"description"`
		Files       []string `json:"files"`
	} `json:"task"`
	Files Files `json:"files"`
	// In stage 1 there is no task. Role is whose step it is, and Reply what it has said.
	Role  string `json:"role,omitempty"`
	Reply Reply  `json:"reply,omitempty"`
}

// Files maps paths to contents. A file that does not exist, or is to be deleted, is nil.
type Files map[string]*string

// Output is what a skill's program writes.
type Output struct {
	Files  Files    `json:"files"`
	Errors []string `json:"errors,omitempty"`
}

// Fault is an error in a skill itself. No correction of the model's code can mend it.
type Fault struct{ ID, Reason string }

func (f *Fault) Error() string { return "the skill " + f.ID + " " + f.Reason }

// NewInput describes a task, with the contents that tree has for its files and for those that it has changed.
func NewInput(step, request string, task record.Task, tree repofs.Tree, changed []string) Input {
	in := Input{SchemaVersion: protocolVersion, Step: step, Request: request, Files: Read(tree, slices.Concat(task.Files, changed))}
	in.Task.ID, in.Task.Title, in.Task.Description, in.Task.Files = task.ID, task.Title, task.Description, append([]string{}, task.Files...)
	return in
}

// Read leaves out files that are not UTF-8: JSON would mangle them, and a handler might write that back.
func Read(tree repofs.Tree, paths []string) Files {
	files := Files{}
	for _, file := range paths {
		if data, err := tree.Read(file); err != nil {
			files[file] = nil
		} else if utf8.Valid(data) {
			files[file] = new(string(data))
		}
	}
	return files
}

// Encode returns the input as JSON, or a *Fault if it breaks the skill's contract.
func (in Input) Encode(s skills.Skill) ([]byte, error) {
	data, err := json.Marshal(in)
	if err != nil {
		return nil, err
	}
	if err := s.Breach("input", data); err != nil {
		return nil, &Fault{s.ID, "cannot take this task, which breaks its input contract: " + err.Error()}
	}
	return data, nil
}

// Decode reads how a program ended. One that exits with an error has said why on standard error, and that is
// an Output with Errors, since the model's code may be the cause. Any error is a *Fault.
func Decode(s skills.Skill, program, step string, result proc.Result) (out Output, err error) {
	fault := func(format string, args ...any) error {
		return &Fault{s.ID, "is broken: " + program + " " + fmt.Sprintf(format, args...)}
	}
	stdout, stderr := strings.TrimSpace(result.Stdout), strings.TrimSpace(result.Stderr)
	switch {
	case result.TimedOut:
		return Output{}, fault("did not end in time; make it faster, or raise timeouts.check")
	case result.Truncated:
		return Output{}, fault("wrote too much; make it write less, or raise sandbox.output_bytes")
	case slices.Contains([]int{cannotLoad, notExecutable, notFound}, result.ExitCode):
		return Output{}, fault("cannot run: %s", stderr[strings.LastIndexByte(stderr, '\n')+1:])
	case result.ExitCode != 0:
		if json.Unmarshal([]byte(stdout), &out) == nil && len(out.Errors) > 0 {
			return Output{Errors: out.Errors}, nil
		}
		return Output{Errors: []string{fmt.Sprintf("%s exited with %d: %s", program, result.ExitCode, cmp.Or(stderr, stdout, "it gave no reason"))}}, nil
	}
	document := []byte(cmp.Or(stdout, "{}"))
	var fields map[string]json.RawMessage
	if !utf8.Valid(document) || json.Unmarshal(document, &fields) != nil || json.Unmarshal(document, &out) != nil {
		return Output{}, fault(`wrote %q; write one JSON object, such as {"files": {"PATH": "TEXT"}, "errors": []}, and logs to standard error`, text.Line(stdout, 60))
	}
	contracted := program == s.Entrypoint && slices.Contains(s.Contracts, "output")
	if contracted && len(out.Errors) == 0 {
		if err := s.Breach("output", document); err != nil {
			return Output{}, fault("breaks its output contract: %v", err)
		}
	}
	// A field that is not understood, such as "valid": false, must not count as a pass.
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if name != "errors" && (step == Validate || name != "files" && !contracted) {
			return Output{}, fault(`wrote the field %.40q; a handler writes "files" and "errors", and a validator only "errors"`, name)
		}
	}
	return out, nil
}

// Changes are the edits that the output makes to tree, by path.
func (out Output) Changes(tree repofs.Tree) (changes []repofs.Change) {
	for _, file := range slices.Sorted(maps.Keys(out.Files)) {
		old, err := tree.Read(file)
		switch content := out.Files[file]; {
		case content == nil && err == nil:
			changes = append(changes, repofs.Change{Path: file, Delete: true})
		case content != nil && (err != nil || *content != string(old)):
			changes = append(changes, repofs.Change{Path: file, Data: []byte(*content)})
		}
	}
	return changes
}
