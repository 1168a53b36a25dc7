package edit

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
)

// This file reads a reply that calls a tool to write or edit a file, as models are trained to do. There
// are no such tools, but the call says plainly what is to change.

// call is one use of a tool. The names of its arguments are in lower case, without "_" and "-".
type call struct {
	name      string
	arguments map[string]any
}

func newCall(name string, arguments map[string]any) call {
	c := call{strings.ToLower(name), map[string]any{}}
	for _, key := range slices.Sorted(maps.Keys(arguments)) {
		c.arguments[strings.NewReplacer("_", "", "-", "").Replace(strings.ToLower(key))] = arguments[key]
	}
	return c
}

// get is the first of the named arguments that is a string.
func (c call) get(names string) (value string, found bool) {
	for name := range strings.FieldsSeq(names) {
		if value, found = c.arguments[name].(string); found {
			return strings.ReplaceAll(value, "\r\n", "\n"), true
		}
	}
	return "", false
}

const (
	pathArguments    = "path filepath filename file targetfile relativepath absolutepath source src oldpath"
	contentArguments = "content contents filetext filecontent newcontent text code codeedit body data"
	oldArguments     = "oldstr oldstring oldtext oldcode oldcontent old search find"
	newArguments     = "newstr newstring newtext newcode newcontent new replace replacement"
)

var (
	callLead  = lazy.MustCompile(`^\s*(?:<tool_calls?>|<function_calls?>|<\|(?:python_tag|tool_call)\|>|\[TOOL_CALLS\](?:(\w+)\[ARGS\])?|.*\bto=(?:functions\.)?([\w.]+)[^{\n]*)?\s*`)
	callHint  = lazy.MustCompile(`^\s*(?:<(?:tool_call|function|invoke|\||search>|old_str|\w+_file>|apply_diff>|str_replace\w*>)|\[TOOL_CALLS\]|\[?\s*\{|\[$)|\bto=functions\.`)
	xmlCall   = lazy.MustCompile(`^<(?:(function)=["']?([\w.]+)["']?|(invoke|function) name="([\w.]+)"|(\w+_file|apply_diff|str_replace\w*))>`)
	xmlValue  = lazy.MustCompile(`<(?:(parameter)=["']?(\w+)["']?|(parameter) name="(\w+)"|(\w+))>`)
	xmlChange = lazy.MustCompile(`(?s)^<(search|old_str)>.*?</(?:replace|new_str)>`)
)

// readCalls reads the calls that a text starts with, and says how many of its bytes they take.
func readCalls(s string) (calls []call, length int) {
	lead := callLead.FindStringSubmatch(s[:min(len(s), 300)])
	rest := s[len(lead[0]):]
	if change := xmlChange.FindString(rest); change != "" {
		return []call{newCall("replace", xmlArguments(change))}, len(lead[0]) + len(change)
	}
	if m := xmlCall.FindStringSubmatch(rest); m != nil {
		inside, _, closed := strings.Cut(rest[len(m[0]):], "</"+m[1]+m[3]+m[5]+">")
		if !closed {
			return nil, 0
		}
		return []call{newCall(m[2]+m[4]+m[5], xmlArguments(inside))}, len(lead[0]) + len(m[0]) + len(inside) + len("</>"+m[1]+m[3]+m[5])
	}
	var value any
	decoder := json.NewDecoder(strings.NewReader(rest))
	if decoder.Decode(&value) != nil {
		return nil, 0
	}
	if name := lead[1] + lead[2]; name != "" {
		value = map[string]any{"name": name, "arguments": value}
	}
	return jsonCalls(value), len(lead[0]) + int(decoder.InputOffset())
}

func xmlArguments(inside string) map[string]any {
	arguments := map[string]any{}
	for m := xmlValue.FindStringSubmatch(inside); m != nil; m = xmlValue.FindStringSubmatch(inside) {
		_, inside, _ = strings.Cut(inside, m[0])
		var value string
		value, inside, _ = strings.Cut(inside, "</"+m[1]+m[3]+m[5]+">")
		arguments[m[2]+m[4]+m[5]] = strings.TrimSuffix(strings.TrimPrefix(value, "\n"), "\n")
	}
	return arguments
}

// jsonCalls finds the calls in a decoded value, in any of the shapes that servers use.
func jsonCalls(value any) (calls []call) {
	if list, ok := value.([]any); ok {
		for _, entry := range list {
			calls = append(calls, jsonCalls(entry)...)
		}
		return calls
	}
	object, ok := value.(map[string]any)
	if !ok {
		return nil
	}
	outer := newCall("", object)
	for _, key := range []string{"toolcalls", "toolcall", "functioncall", "function"} {
		if calls = jsonCalls(outer.arguments[key]); len(calls) > 0 {
			return calls
		}
	}
	name, named := outer.get("name tool toolname function action recipientname")
	for _, key := range []string{"arguments", "parameters", "input", "args", "params", "actioninput", "toolinput"} {
		switch arguments := outer.arguments[key].(type) {
		case map[string]any:
			if _, isSchema := arguments["properties"]; named && !isSchema {
				return []call{newCall(name, arguments)}
			}
		case string:
			decoded := map[string]any{}
			if json.Unmarshal([]byte(arguments), &decoded) != nil {
				decoded["input"] = arguments
			}
			if named {
				return []call{newCall(name, decoded)}
			}
		}
	}
	// The arguments may stand beside the name, or alone.
	_, hasPath := outer.get(pathArguments)
	if _, hasText := outer.get(contentArguments + " " + oldArguments); hasPath && hasText && len(object) <= 5 || outer.patch() != "" {
		outer.name = cmp.Or(strings.ToLower(name), unnamedTool)
		return []call{outer}
	}
	return nil
}

const unnamedTool = "(unnamed)"

// patch is the argument, or the part of one, that holds a "*** Begin Patch".
func (c call) patch() string {
	for _, name := range []string{"input", "patch", "diff", "cmd", "command"} {
		parts, _ := c.arguments[name].([]any)
		for _, part := range append(parts, c.arguments[name]) {
			if s, _ := part.(string); slices.ContainsFunc(lines(s), startsEnvelope) {
				return s
			}
		}
	}
	return ""
}

var fileTool = lazy.MustCompile(`write|edit|create|replace|patch|diff|update|save|append|insert|delete|remove|rename|move|file`)

// areContent reports whether calls that stand under a file's path are what that file is to hold.
func (p *parser) areContent(calls []call, name string) bool {
	if name == "" {
		return !slices.ContainsFunc(calls, func(c call) bool {
			own, _ := c.get(pathArguments)
			return c.name != unnamedTool || c.patch() != "" || p.knows(tidyPath(own))
		})
	}
	return !slices.ContainsFunc(calls, func(c call) bool {
		own, hasPath := c.get(pathArguments)
		if hasPath && strings.HasSuffix("/"+tidyPath(own), "/"+name) || c.patch() != "" {
			return true
		}
		return !lang.IsTest(name) && c.name != unnamedTool && (fileTool.MatchString(c.name) || hasPath)
	})
}

// calls reads the calls that rest starts with, for the file of a label if they name none. It returns
// the lines after them, and reports false if there are none.
func (p *parser) calls(rest []string, name string) (after []string, found bool, err error) {
	const mostTries = 200 // each may read all the rest
	if len(rest) == 0 || p.tries >= mostTries || !callHint.MatchString(rest[0][:min(len(rest[0]), 300)]) {
		return rest, false, nil
	}
	s := join(rest)
	calls, length := readCalls(s)
	if p.tries++; len(calls) == 0 || p.areContent(calls, name) {
		return rest, false, nil
	}
	for _, c := range calls {
		if err := p.call(c, name); err != nil {
			return nil, true, err
		}
	}
	return lines(s[length:]), true, nil
}

// call turns one call into operations.
func (p *parser) call(c call, name string) error {
	own, _ := c.get(pathArguments)
	name = cmp.Or(tidyPath(strings.TrimSpace(own)), name)
	command, _ := c.get("command cmd mode")
	verb := c.name + " " + strings.ToLower(command)
	content, hasContent := c.get(contentArguments)
	changes, isList := c.arguments["edits"].([]any)
	diff, hasDiff := c.get("diff patch")
	to, hasTarget := c.get("newpath destination dest target to")
	old, hasOld := c.get(oldArguments)
	now, hasNew := c.get(newArguments)
	switch {
	case c.patch() != "":
		return p.envelopes(lines(c.patch()))
	case hasOld && hasNew:
		p.replaces++
		p.ops = append(p.ops, op{form: formReplace, label: label{path: name}, number: p.replaces, search: join(lines(old)), body: join(lines(now))})
	case isList:
		for _, change := range changes {
			arguments, _ := change.(map[string]any)
			if err := p.call(newCall(c.name, arguments), name); err != nil {
				return err
			}
		}
	case hasDiff:
		return p.content(op{form: formWhole, label: label{path: name}, ext: ".diff"}, trimBlankLines(lines(diff)))
	case p.heredocs(lines(command), ""):
	case name == "" && !hasContent || strings.Contains(verb, "insert"):
		return errNoTools(c.name)
	case hasContent && (strings.Contains(verb, "append") || command == "a" || c.arguments["append"] == true):
		p.appendTo(name, lines(content))
	case hasContent:
		p.ops = append(p.ops, op{form: formWhole, label: label{path: name}, body: join(lines(strings.TrimPrefix(content, byteOrderMark)))})
	case hasTarget && (strings.Contains(verb, "rename") || strings.Contains(verb, "move_")):
		p.ops = append(p.ops, op{form: formRename, label: label{path: name}, to: tidyPath(to)})
	case len(c.arguments) <= 2 && (strings.HasSuffix(c.name, "delete_file") || strings.HasSuffix(c.name, "remove_file")):
		p.ops = append(p.ops, op{form: formDelete, label: label{path: name}})
	default:
		return errNoTools(c.name)
	}
	return nil
}

func errNoTools(name string) error {
	return fmt.Errorf("there is no tool %q to call: %w", text.Line(name, 40), errHowToEdit)
}

var errHowToEdit = errors.New("write a file's path on a line, then a fenced block with the code or with <<<<<<< SEARCH, ======= and >>>>>>> REPLACE")

func (p *parser) appendTo(name string, added []string) {
	h := hunk{line: -1, atEnd: true}
	for _, line := range added {
		h.lines = append(h.lines, "+"+line)
	}
	if len(added) > 0 {
		p.ops = append(p.ops, op{form: formDiff, label: label{path: name}, hunks: []hunk{h}})
	}
}

var (
	heredocStart = lazy.MustCompile(`^(?:\$ )?cat +(?:(>>?) *(\S+) +)?<< *['"]?(\w+)['"]?(?: +(>>?) *(\S+))? *$`)
	preparation  = lazy.MustCompile(`^(?:\$ )?mkdir |^#[^!]|^\s*$`)
)

// heredocs reads shell commands that start by writing one of the task's files with `cat`, and reports whether they do.
func (p *parser) heredocs(commands []string, name string) (found bool) {
	for ; len(commands) > 0; commands = commands[1:] {
		m := heredocStart.FindStringSubmatch(commands[0])
		if m == nil {
			if !found && !preparation.MatchString(commands[0]) {
				return false
			}
			continue
		}
		target, end := tidyPath(strings.Trim(m[2]+m[5], `"'`)), slices.Index(commands, m[3])
		if end < 0 || !found && target != name && (name != "" || !p.knows(target)) {
			return found
		}
		if m[1]+m[4] == ">>" {
			p.appendTo(target, commands[1:end])
		} else {
			p.ops = append(p.ops, op{form: formWhole, label: label{path: target}, body: join(commands[1:end])})
		}
		commands, found = commands[end:], true
	}
	return found
}
