package edit

import (
	"strconv"
	"strings"
	"testing"
)

const appINI = "[server]\nport = 80\nhost = box\n"

func TestTrainedForms(t *testing.T) {
	const envelope = "*** Begin Patch\n*** Update File: app.ini\n@@\n-port = 80\n+port = 81\n*** End Patch\n"
	want := with(appINI, "80", "81")
	write := `{"name": "write_file", "arguments": {"path": "app.ini", "content": ` + strconv.Quote(want) + "}}\n"
	for name, reply := range map[string]string{
		"envelope":               "Here:\n" + envelope + "Done.",
		"envelope, fenced":       "<F>\n" + envelope + "<F>",
		"envelope under a path":  block("app.ini", envelope),
		"envelope in a command":  "<F>bash\napply_patch <<'EOF'\n" + envelope + "EOF\n<F>",
		"envelope in a call":     `{"name": "shell", "arguments": {"cmd": ["apply_patch", ` + strconv.Quote(envelope) + "]}}",
		"envelope without ends":  "<F>diff\n*** Update File: app.ini\n@@ [server]\n-port = 80\n+port = 81\n<F>",
		"dashes":                 block("app.ini", "------- SEARCH\nport = 80\n=======\nport = 81\n+++++++ REPLACE\n"),
		"dashes, bare":           "app.ini\n------- SEARCH\nport = 80\n=======\nport = 81\n+++++++ REPLACE\n",
		"with a line hint":       block("app.ini", "<<<<<<< SEARCH\n:start_line:2\n-------\nport = 80\n=======\nport = 81\n>>>>>>> REPLACE\n"),
		"words":                  block("app.ini", "SEARCH:\nport = 80\n\nREPLACE:\nport = 81\n"),
		"tags":                   block("app.ini", "<search>\nport = 80\n</search>\n<replace>\nport = 81\n</replace>\n"),
		"signs alone":            block("app.ini", " [server]\n-port = 80\n+port = 81\n"),
		"numbered file":          block("app.ini", "1: [server]\n2: port = 81\n3: host = box\n"),
		"numbered as by cat":     block("app.ini", "     1\t[server]\n     2\tport = 81\n     3\thost = box\n"),
		"numbered search":        block("app.ini", sr("2| port = 80", "2| port = 81")),
		"call":                   write,
		"call, fenced":           "<F>json\n" + write + "<F>",
		"call under its path":    block("app.ini", write),
		"call in tags":           "<tool_call>\n" + write + "</tool_call>",
		"calls in a list":        "[TOOL_CALLS][" + write + "]",
		"call with quoted input": `{"tool_calls": [{"function": {"name": "edit", "arguments": "{\"file_path\": \"app.ini\", \"old_string\": \"80\", \"new_string\": \"81\"}"}}]}`,
		"call in XML":            "<tool_call>\n<function=write_file>\n<parameter=path>\napp.ini\n</parameter>\n<parameter=content>\n" + want + "</parameter>\n</function>\n</tool_call>",
		"call with a diff":       "<replace_in_file>\n<path>app.ini</path>\n<diff>\n" + sr("port = 80", "port = 81") + "</diff>\n</replace_in_file>",
		"cat":                    "<F>sh\ncat > app.ini <<'EOF'\n" + want + "EOF\n<F>",
		"byte order mark":        block("app.ini", "\uFEFF"+want),
	} {
		run(t, row{name: name, have: files{"app.ini": appINI}, reply: reply, want: files{"app.ini": want}})
	}
	const twice = "class A:\n    def f(self):\n        return 0\nclass B:\n    def f(self):\n        return 0\n"
	run(t,
		row{name: "add, move and delete", have: files{"a.txt": "a\n", "b.txt": "b\n"},
			reply: "*** Begin Patch\n*** Add File: n.txt\n+one\n+\n+two\n*** Update File: a.txt\n*** Move to: c.txt\n@@\n-a\n+c\n*** Delete File: b.txt\n*** End Patch",
			want:  files{"n.txt": "one\n\ntwo\n", "a.txt": deleted, "c.txt": "c\n", "b.txt": deleted}},
		edits("scopes", "m.py", twice, "*** Update File: m.py\n@@ class B\n@@     def f\n-        return 0\n+        return 1\n", strings.TrimSuffix(twice, "0\n")+"1\n"),
		edits("end of file", "a.txt", "a\nb\n", "*** Update File: a.txt\n@@\n+c\n*** End of File\n", "a\nb\nc\n"),
		edits("a call for JSON", "a.json", "{}\n", `{"name": "write_file", "arguments": {"path": "a.json", "content": "{\"a\": 1}"}}`+"\n", "{\"a\": 1}\n"),
		edits("a call that appends", "app.ini", appINI, `{"name": "append_file", "arguments": {"path": "app.ini", "content": "x = 1"}}`+"\n", appINI+"x = 1\n"),
		edits("two byte order marks", "a.py", "\uFEFFn = 1\n", "\uFEFFn = 5\n", "\uFEFFn = 5\n"),
	)
}

func TestFormsNeverBecomeText(t *testing.T) {
	for body, reason := range map[string]string{
		"a\n<<<<<<< HEAD\nb\n=======\nc\n>>>>>>> theirs\n": "is a marker",
		"a\n*** End Patch\n":                   "is a marker",
		"a\n@@ -1,2 +1,2 @@\n":                 "is a marker",
		"a\n</tool_call>\n":                    "is a marker",
		"a\n... 49 lines omitted (40-88)\nb\n": "is a marker",
		`{"name": "write_file", "arguments": {"path": "n.json", "content": "a` + "\n": "call of a tool",
		`write_file(path="n.json", content="a")` + "\n":                               "call of a tool",
		`{"name": "read_file", "arguments": {"path": "n.json"}}` + "\n":               `no tool "read_file"`,
	} {
		for _, name := range []string{"n.json", "n.md", "n.py"} {
			run(t, row{name: body, reply: block(name, body), refused: reason})
		}
	}
	const tree, schema = "app/\n├── a.json\n└── b/\n    └── c.py\n", `{"name": "get_weather", "arguments": {"city": "Oslo"}}` + "\n"
	const doc, code = "# Forms\n\n~~~\n*** Begin Patch\n~~~\n", "FORM = '''\n*** Begin Patch\n'''\n"
	run(t,
		row{name: "a folder tree", have: files{"a.json": "{}\n"}, reply: "The layout:\n<F>\n" + tree + "<F>\n", refused: "changes nothing"},
		row{name: "a tree for a document", reply: block("TREE.txt", tree), want: files{"TREE.txt": tree}},
		row{name: "data that looks like a call", reply: block("a.json", schema), want: files{"a.json": schema}},
		row{name: "quoted in a document", reply: block("a.md", doc), want: files{"a.md": doc}},
		row{name: "quoted in a string", reply: block("a.py", code), want: files{"a.py": code}},
		row{name: "numbers that are data", reply: block("a.yml", "1: one\n2: two\n"), want: files{"a.yml": "1: one\n2: two\n"}},
		edits("a list that grows", "a.md", "- a\n- b\n", "- a\n- b\n- c\n", "- a\n- b\n- c\n"),
	)
}
