package edit

import "testing"

func TestDocstringStays(t *testing.T) {
	const (
		doc    = "    r\"\"\"Doubles.\n\n    >>> double(2)\n      4\n    \"\"\"\n"
		alone  = "def double(x):\n" + doc + "    return x + 2\n"
		other  = "\n\ndef half(x):\n    return x / 2\n"
		double = "def double(x):\n    return x * 2\n"
		box    = "class Box:\n    \"\"\"A box.\"\"\"\n\n    # Flat.\n    def area(self):\n        '''The\n        area.'''\n        return 1\n"
	)
	change := func(name, file, body, old, updated string) row {
		return edits(name, "m.py", file, body, with(file, old, updated))
	}
	run(t,
		change("function", alone+other, double, "x + 2", "x * 2"),
		change("only function", alone, double, "x + 2", "x * 2"),
		change("on one line", alone+other, "def double(x): return x * 2\n", "x + 2", "x * 2"),
		change("other indentation", alone+other, "def double(x):\n\treturn x * 2\n", "x + 2", "x * 2"),
		change("body starts with a string", alone+other, "def double(x):\n    'a'.join(x)\n", "return x + 2", "'a'.join(x)"),
		edits("comments around it", "m.py", alone+other, "def double(x):  # noqa\n    # Twice.\n    return x * 2\n",
			"def double(x):  # noqa\n"+doc+"    # Twice.\n    return x * 2\n"+other),
		change("method alone", box+other, "def area(self):\n    return 2\n", "return 1", "return 2"),
		change("method in its class", box+other, "class Box:\n    def area(self):\n        return 2\n", "return 1", "return 2"),
		change("only class", box, "class Box:\n    def area(self):\n        return 2\n", "return 1", "return 2"),
		change("the reply's own", alone+other, "def double(x):\n    'Twice.'\n    return x + 2\n", doc, "    'Twice.'\n"),
		edits("stub", "m.py", "def double(x):\n"+doc, double, with(alone, "x + 2", "x * 2")),
		edits("a stub's reminder goes", "m.py", "def double(x):\n    \"\"\"TODO: write it.\"\"\"\n", double, double),
		commanded("renamed", "m.py", alone+other, "RENAME m.py double -> twice", "def twice(x):\n    return x + 2\n", with(alone, "def double", "def twice")+other),
		edits("CRLF", "m.py", "def double(x):\r\n    'Doubles.'\r\n    return 1\r\n", double, "def double(x):\r\n    'Doubles.'\r\n    return x * 2\r\n"),
		refuses("only left out", "m.py", alone+other, with(alone, doc, ""), "to remove code, use search/replace"),
		change("removed by search/replace", alone, sr("def double(x):\n"+doc+"    return x + 2", "def double(x):\n    return x + 2"), doc, ""),
		change("removed by the whole file", alone+other, with(alone, doc, "")+other, doc, ""),
	)
}

func TestDocCommentStays(t *testing.T) {
	const (
		class = "class Box {\n  /**\n   * The area.\n   */\n  area() {\n    return 1;\n  }\n}\n"
		group = "package p\n\nconst (\n\t// A is first.\n\tA = 1\n)\n"
		fn    = "package p\n\n// F is one.\nfunc F() int { return 1 }\n"
	)
	run(t,
		edits("method of the only class", "m.js", class, "class Box {\n  area() {\n    return 2;\n  }\n}\n", with(class, "1", "2")),
		edits("method alone", "m.ts", class, "area() {\n  return 2;\n}\n", with(class, "1", "2")),
		edits("member of a group", "m.go", group, "package p\n\nconst (\n\tA = 2\n)\n", with(group, "1", "2")),
		edits("function", "m.go", fn, "func F() int { return 2 }\n", with(fn, "1", "2")),
		edits("the reply's own", "m.go", fn, "// F is two.\nfunc F() int { return 2 }\n", "package p\n\n// F is two.\nfunc F() int { return 2 }\n"),
	)
}
