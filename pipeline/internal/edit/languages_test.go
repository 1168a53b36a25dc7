package edit

import (
	"fmt"
	"strings"
	"testing"

	"github.com/pullwright/pullwright/pipeline/internal/lang"
)

// changes gives rows in which a block changes one text of a file.
func changes(path, file string) func(name, body, old, updated string) row {
	return func(name, body, old, updated string) row {
		return edits(name, path, file, body, with(file, old, updated))
	}
}

const rustFile = `use std::fmt;
use std::io::{Read, Write};

use crate::store::Store;

/// Doubles.
#[inline]
pub fn double(x: u8) -> u8 {
    x + 2
}

pub struct Cart(u8);

impl Cart {
    pub fn total(&self) -> u8 {
        self.0
    }
}

impl fmt::Debug for Cart {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "debug")
    }
}

impl fmt::Display for Cart {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "cart")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn doubles() {
        assert_eq!(double(1), 3);
    }
}
`

func TestRust(t *testing.T) {
	change := changes("m.rs", rustFile)
	const show = "fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {\n    write!(f, \"box\")\n}\n"
	many, half, want := "", "", ""
	for i := range 20 {
		function := "fn f%d() -> u8 {\n    %d\n}\n\n"
		if many, want = many+fmt.Sprintf(function, i, 1), want+fmt.Sprintf(function, i, 1+i%2); i%2 == 1 {
			half += fmt.Sprintf(function, i, 2)
		}
	}
	run(t,
		edits("ten of twenty", "m.rs", many, half, want),
		change("function", "pub fn double(x: u8) -> u8 {\n    x * 2\n}\n", "x + 2", "x * 2"),
		change("method alone", "pub fn total(&self) -> u8 {\n    1\n}\n", "self.0", "1"),
		change("new method", "fn empty(&self) -> bool {\n    true\n}\n", "self.0\n    }\n", "self.0\n    }\n\n    fn empty(&self) -> bool {\n        true\n    }\n"),
		change("in its impl", "impl fmt::Display for Cart {\n    "+strings.ReplaceAll(strings.TrimSpace(show), "\n", "\n    ")+"\n}\n", `"cart"`, `"box"`),
		refuses("of two impls", "m.rs", rustFile, show, "cannot tell which class"),
		change("a test alone", "fn doubles() {\n    assert_eq!(double(1), 2);\n}\n", "(1), 3", "(1), 2"),
		change("a new test", "#[test]\nfn zero() {\n    assert_eq!(double(0), 0);\n}\n", "3);\n    }\n", "3);\n    }\n\n    #[test]\n    fn zero() {\n        assert_eq!(double(0), 0);\n    }\n"),
		change("imports", "use serde::Serialize;\nuse std::io::Seek;\n", "Read, Write};\n", "Read, Seek, Write};\n\nuse serde::Serialize;\n"),
		refuses("for another system", "m.rs", "#[cfg(unix)]\nfn f() { a() }\n", "#[cfg(windows)]\nfn f() { b() }\n", "new overload"),
	)
}

const javaFile = `package shop;

import java.util.List;
import java.util.Set;

public class Cart extends Base {
  private int n;

  /** Adds. */
  @Override
  public void add(int count) {
    n += count;
  }

  public void add(String name) {
    log(name);
  }

  public int size() {
    return n;
  }
}
`

func TestJava(t *testing.T) {
	change := changes("Cart.java", javaFile)
	run(t,
		change("one overload", "public void add(int k) {\n  n = k;\n}\n", "count) {\n    n += count", "k) {\n    n = k"),
		change("in a bare class", "public class Cart {\n    public int size() {\n        return 0;\n    }\n}\n", "return n", "return 0"),
		change("a new overload", "public void add() {\n  add(1);\n}\n", "log(name);\n  }\n", "log(name);\n  }\n\n  public void add() {\n    add(1);\n  }\n"),
		refuses("other parameters", "Cart.java", javaFile, "public int size(int scale) {\n  return n * scale;\n}\n", "or is a new overload"),
		change("other parameters in the whole file", with(javaFile, "size()", "size(int scale)"), "size()", "size(int scale)"),
		change("a field", "private int m;\n", "int n;\n", "int n;\n  private int m;\n"),
		change("an import", "import java.util.Map;\n", "List;\n", "List;\nimport java.util.Map;\n"),
		refuses("emptied", "Cart.java", javaFile, "public int size() {}\n", "no real body"),
		refuses("an enum's other constants", "E.java", "enum E {\n  A,\n  B,\n  C;\n\n  int f() { return 1; }\n}\n", "enum E {\n  D;\n}\n", "lacks"),
	)
}

const cFile = `#include <stdio.h>
#include <string.h>

#include "m.h"

#define LIMIT 3

static int twice(int x);

static int twice(int x) {
  return x + 2;
}

#ifdef DEBUG
static void trace(void) {
  puts("here");
}
#endif

int main(void) {
  return twice(LIMIT);
}
`

const cppFile = `#pragma once

namespace shop {

class Cart : public Base {
 public:
  int Size() const { return n_; }

 private:
  int n_;
};

inline int Cart::Total(int tax) {
  return n_ + tax;
}

}  // namespace shop
`

func TestC(t *testing.T) {
	change, changePlus := changes("m.c", cFile), changes("m.hpp", cppFile)
	const half = "static int half(int x) {\n  return x / 2;\n}\n"
	run(t,
		change("not the prototype", "static int twice(int x) {\n  return x * 2;\n}\n", "x + 2", "x * 2"),
		change("other parameters", "int main(int argc) {\n  return twice(LIMIT);\n}\n", "main(void)", "main(int argc)"),
		change("a helper above its caller", "static int twice(int x) {\n  return half(x);\n}\n\n"+half, "static int twice(int x) {\n  return x + 2;", half+"\nstatic int twice(int x) {\n  return half(x);"),
		change("not under a condition", "static void shout(void) {\n  puts(\"HERE\");\n}\n", "#endif\n", "#endif\n\nstatic void shout(void) {\n  puts(\"HERE\");\n}\n"),
		change("a macro", "#define LIMIT 4\n", "LIMIT 3", "LIMIT 4"),
		change("an include", "#include <stdlib.h>\n", "<stdio.h>\n", "<stdio.h>\n#include <stdlib.h>\n"),
		changePlus("outside its class", "inline int Cart::Total(int tax) {\n  return tax;\n}\n", "n_ + tax", "tax"),
		changePlus("inside its class", "int Size() const { return 0; }\n", "return n_;", "return 0;"),
		changePlus("a new method is public", "bool Empty() const { return !n_; }\n", "n_; }\n", "n_; }\n\n  bool Empty() const { return !n_; }\n"),
		changePlus("a private field", "class Cart {\n private:\n  int m_;\n};\n", "int n_;\n", "int n_;\n  int m_;\n"),
	)
}

const csharpFile = `using System;

namespace Shop
{
    public class Cart
    {
        public int Count { get; set; }

        public int Total() => Count + 1;

        [Obsolete]
        public void Clear()
        {
            Count = 0;
        }
    }
}
`

func TestCSharp(t *testing.T) {
	change := changes("Cart.cs", csharpFile)
	run(t,
		change("method alone", "public void Clear()\n{\n    Count = -1;\n}\n", "= 0", "= -1"),
		change("class without its namespace", "public class Cart\n{\n    public int Total() => Count;\n}\n", "Count + 1", "Count"),
		change("a property", "public int Count { get; init; }\n", "set;", "init;"),
		change("a using", "using System.Linq;\n", "System;\n", "System;\nusing System.Linq;\n"),
	)
}

const rubyFile = `# frozen_string_literal: true

require 'json'

module Shop
  class Cart < Base
    def self.build
      new(1)
    end

    def total
      items.sum
    end

    private

    def items
      @items
    end
  end
end
`

func TestRuby(t *testing.T) {
	change := changes("m.rb", rubyFile)
	const spec = "RSpec.describe Cart do\n  it 'sums' do\n    expect(a).to eq 1\n  end\nend\n"
	run(t,
		change("method alone", "def total\n  items.size\nend\n", "items.sum", "items.size"),
		change("a new method is public", "def empty?\n  total.zero?\nend\n", "    private", "    def empty?\n      total.zero?\n    end\n\n    private"),
		change("in a bare class", "class Cart\n  def self.build\n    new(2)\n  end\nend\n", "new(1)", "new(2)"),
		change("a require", "require 'set'\n", "'json'\n", "'json'\nrequire 'set'\n"),
		edits("a new example", "m_spec.rb", spec, "it 'counts' do\n  expect(b).to eq 2\nend\n", with(spec, "  end\n", "  end\n\n  it 'counts' do\n    expect(b).to eq 2\n  end\n")),
	)
}

const vueFile = `<script setup>
import { ref } from 'vue'

const n = ref(0)

function add() {
  n.value++
}
</script>

<template>
  <h1>Cart</h1>
  <button @click="add">{{ n }}</button>
</template>
`

const reactFile = `export function Chat({ api }) {
  const [text, setText] = useState('');
  const limit = 10;
  const send = () => {
    api.post(text);
  };
  return <button onClick={send}>Don't wait</button>;
}
`

func TestNestedDefinitions(t *testing.T) {
	vue, react := changes("m.vue", vueFile), changes("m.jsx", reactFile)
	const (
		space    = "namespace N {\n  export function a() {\n    return 1;\n  }\n  export function b() {\n    return 2;\n  }\n}\n"
		handlers = "@on('open')\ndef _(e):\n    a()\n\n\n@on('close')\ndef _(e):\n    b()\n"
		branches = "if WINDOWS:\n    def home():\n        return 'C:'\nelse:\n    def home():\n        return '/'\n"
		fallback = "try:\n    from fast import home\nexcept ImportError:\n    def home():\n        return '/'\n"
		shape    = "interface S {\n  area(): number;\n}\n"
	)
	run(t,
		vue("a component's function", "function add() {\n  n.value--\n}\n", "++", "--"),
		vue("its new function and import", "import { nextTick } from 'vue'\n\nfunction reset() {\n  n.value = 0\n}\n", "ref } from 'vue'\n\nconst n = ref(0)\n\nfunction add() {\n  n.value++\n}\n",
			"ref, nextTick } from 'vue'\n\nconst n = ref(0)\n\nfunction add() {\n  n.value++\n}\n\nfunction reset() {\n  n.value = 0\n}\n"),
		vue("its template", "<template>\n  <h1>Shop Cart</h1>\n  <button @click=\"add\">{{ n }}</button>\n</template>\n", "<h1>", "<h1>Shop "),
		refuses("a part of its template", "m.vue", vueFile, "<template>\n  <h1>Shop</h1>\n</template>\n", "lacks"),
		react("a handler", "const send = () => {\n  api.put(text);\n};\n", "post", "put"),
		refuses("a local value", "m.jsx", reactFile, "const limit = 20;\n", "cannot tell where"),
		edits("in its namespace", "m.ts", space, "namespace N {\n  export function a() {\n    return 3;\n  }\n}\n", with(space, "1", "3")),
		edits("without its namespace", "m.ts", space, "function b() {\n  return 3;\n}\n", with(space, "2", "3")),
		edits("an interface's method", "m.ts", shape, with(shape, "()", "(scale: number)"), with(shape, "()", "(scale: number)")),
		edits("by its decorator", "m.py", handlers, "@on('close')\ndef _(event):\n    c()\n", with(handlers, "(e):\n    b()", "(event):\n    c()")),
		edits("with another decorator", "m.py", handlers, "@on('error')\ndef _(e):\n    c()\n", handlers+"\n\n@on('error')\ndef _(e):\n    c()\n"),
		refuses("without its decorator", "m.py", handlers, "def _(e):\n    c()\n", "has a decorator"),
		refuses("under if and else", "m.py", branches, "def home():\n    return '~'\n", "more than once"),
		refuses("under if alone", "m.py", branches, "if WINDOWS:\n    def home():\n        return 'D:'\n", "lacks"),
		edits("under except", "m.py", fallback, "def home():\n    return '~'\n", with(fallback, "'/'", "'~'")),
	)
}

func TestPlacement(t *testing.T) {
	method := func(name string) string {
		return fmt.Sprintf("func (m *Mux) %s(pattern string, fn Handler) {\n\tm.handle(m%[1]s, pattern, fn)\n}\n\n", name)
	}
	const rest = "func (m *Mux) handle(kind int, pattern string, fn Handler) {\n\tm.tree.insert(kind)\n}\n"
	mux := "package m\n\n" + method("Get") + method("Put") + method("Trace") + rest
	const imports = "import abc\nimport os\nfrom typing import Any\n\nimport click\n\nfrom shop import cart\nfrom . import util\n\nN = 1\n"
	python := func(line, before string) row {
		r := edits(line, "shop/m.py", imports, line, with(imports, before, line+before))
		r.have["shop/__init__.py"] = ""
		return r
	}
	run(t,
		changes("m.go", mux)("in the order of its siblings", method("Query"), method("Trace"), method("Query")+method("Trace")),
		changes("m.go", mux)("after a neighbour that shows the place", method("Get")+method("Query"), method("Put"), method("Query")+method("Put")),
		python("import enum\n", "import os"),
		python("from collections import deque\n", "from typing"),
		python("import attrs\n", "import click"),
		python("from shop.tax import rate\n", "from . import"),
		edits("a first group", "m.py", "from .util import a\n\nN = a\n", "import enum\n", "import enum\n\nfrom .util import a\n\nN = a\n"),
		edits("not above an effect", "m.js", "import './polyfill';\n\ngo();\n", "import fs from 'fs';\n", "import './polyfill';\nimport fs from 'fs';\n\ngo();\n"),
	)
}

// A long file is written as a skeleton, and then one definition at a time, in each language.
func TestSectionsInEachLanguage(t *testing.T) {
	for _, c := range []struct{ path, around, function, name string }{
		{"m.rs", "impl A {\n%s\n%s}\n", "    fn %s(&self) -> u8 {\n        %s\n    }\n", "A.b"},
		{"A.java", "class A {\n%s\n%s}\n", "  int %s() {\n    %s\n  }\n", "A.b"},
		{"A.cs", "namespace N {\nclass A {\n%s\n%s}\n}\n", "  public int %s() {\n    %s\n  }\n", "A.b"},
		{"m.c", "%s\n%s", "int %s(void) {\n  %s\n}\n", "b"},
		{"m.cc", "namespace n {\n%s\n%s}\n", "int A::%s() {\n  %s\n}\n", "A.b"},
		{"m.rb", "class A\n%s\n%send\n", "  def %s\n    %s\n  end\n", "A.b"},
		{"m.svelte", "<script>\n%s\n%s</script>\n", "  function %s() {\n    %s\n  }\n", "b"},
	} {
		stub := func(name string) string { return fmt.Sprintf(c.function, name, lang.StubBody(c.path)) }
		skeleton, written := fmt.Sprintf(c.around, stub("a"), stub("b")), fmt.Sprintf(c.function, "b", "go();")
		only := Target{Only: []string{c.name}}
		run(t,
			row{name: c.path + " skeleton", target: Target{AllowStubs: true}, reply: block(c.path, skeleton), want: files{c.path: skeleton}},
			row{name: c.path + " is no answer", reply: block(c.path, skeleton), refused: "no real body"},
			edits(c.path+" section", c.path, skeleton, written, with(skeleton, stub("b"), written)).with(only),
			refuses(c.path+" still a stub", c.path, skeleton, stub("b"), "no real body").with(only),
		)
	}
}
