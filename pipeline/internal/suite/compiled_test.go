package suite

import (
	"errors"
	"strings"
	"testing"

	"github.com/pullwright/pullwright/internal/repofs/memtree"
)

func TestCargoWorkspace(t *testing.T) {
	need(t, "cargo")
	crate := func(name string) string {
		return "[package]\nname = '" + name + "'\nversion = '0.1.0'\nedition = '2021'\n"
	}
	add := func(body string) files {
		return files{"calc/src/lib.rs": "pub fn add(a: i32, b: i32) -> i32 { " + body + " }\n"}
	}
	base := add("a + b")
	base["Cargo.toml"] = "[workspace]\nmembers = ['calc', 'app']\nresolver = '2'\n"
	base["calc/Cargo.toml"] = crate("calc")
	base["app/Cargo.toml"] = crate("app") + "[dependencies]\ncalc = { path = '../calc' }\n"
	base["app/src/lib.rs"] = "#[test]\nfn sums() { assert_eq!(calc::add(2, 2), 4); }\n"
	b := start(t, base, options{})

	const unit = "app(app/src/lib.rs)"
	b.change(add("a - b")).want(Comparison{NewlyFailing: ids(unit + "::sums"), Untested: ids("calc")}).explains("app/src/lib.rs:2", "left: 0", "right: 4")
	b.change(add("b + a")).want(Comparison{Passed: 1, Untested: ids("calc")})
	b.change(add("std::process::exit(0)")).want(Comparison{NewlyFailing: ids(unit), Untested: ids("calc")}, test).explains("exited before")
	b.change(add("a + c")).
		want(Comparison{NewlyFailing: ids("cargo test (in app)", "cargo test (in calc)"), Untested: ids("calc")}, test, test).explains("calc/src/lib.rs:1", "cannot find value `c`")
}

const pom = `<project><modelVersion>4.0.0</modelVersion><groupId>x</groupId><artifactId>x</artifactId><version>1</version>
<properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target></properties>
<dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version><scope>test</scope></dependency></dependencies>
</project>`

func TestMaven(t *testing.T) {
	need(t, "mvn")
	add := func(body string) files {
		return files{"src/main/java/x/Calc.java": "package x;\nclass Calc { static int add(int a, int b) { " + body + " } }\n"}
	}
	base := add("return a + b;")
	base["pom.xml"] = pom
	base["src/test/java/x/CalcTest.java"] = "package x;\npublic class CalcTest {\n@org.junit.Test public void sums() { org.junit.Assert.assertEquals(4, Calc.add(2, 2)); } }\n"
	b := open(t, base, options{})
	var err error
	if b.baseline, err = b.suite.Run(t.Context(), memtree.Of(base), Scope{All: true}); errors.As(err, new(missingTool)) {
		t.Skip("Maven's local repository lacks JUnit 4.13.2 or the default plugins")
	}
	must(t, err)
	b.change(add("return a - b;")).want(Comparison{NewlyFailing: ids("x.CalcTest.sums"), Untested: ids(".")}).explains("expected:<4> but was:<0>", "CalcTest.java:3")
	b.change(add("System.exit(0); return 0;")).want(Comparison{NewlyFailing: ids("mvn test"), Untested: ids(".")}, test).explains("System.exit")
	got := b.change(add("return c;")).want(Comparison{NewlyFailing: ids("mvn test"), Untested: ids(".")}, test)
	if got.explains("Calc.java:[2,", "cannot find symbol"); strings.Contains(got.explanation(), "[INFO]") {
		t.Error("the explanation holds Maven's progress lines")
	}
}

func TestCTest(t *testing.T) {
	need(t, "cmake", "ctest", "cc", "make")
	const project = "cmake_minimum_required(VERSION 3.10)\nproject(p C)\nenable_testing()\nadd_executable(t t.c)\n" +
		"add_test(NAME alone COMMAND t)\nadd_test(NAME given COMMAND t x)\n"
	b := start(t, files{"CMakeLists.txt": project, "t.c": "int main(int n, char **v) { return 0; }\n"}, options{})
	if got := b.change(files{"t.c": "int main(int n, char **v) { return n - 1; }\n"}); got.Passed != 1 || len(got.NewlyFailing) != 1 || !strings.HasSuffix(got.NewlyFailing[0], "given") {
		t.Errorf("got %+v", got.Comparison)
	}
}
