package proof

import (
	"bytes"
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
)

// This file divides a change into its test side and its code side.

var (
	runnerFile = lazy.MustCompile(`^(\.?pytest\.(ini|toml)|(site|user)customize\.py|(jest|vitest)\.(config|setup|workspace)\.\w+|setupTests\.\w+|\.mocharc(\.\w+)?|\.rspec)$`)
	// A script is the program of a command, or the first file that an interpreter is given.
	scriptCall = lazy.MustCompile(`(?m)(?:^|[;&|(])[\s@-]*(?:\w+=\S*\s+)*(?:(?:\S*/)?(?:(?:ba|da|z)?sh|python[\d.]*|node|tsx|ruby|perl|bats)\s+(?:-[a-ln-z]\S*\s+)*)?["']?([\w./-]+)`)
	prose      = lazy.MustCompile(`(?i)\.(md|mdx|rst|adoc)$|(^|/)(readme|license|changes|changelog|authors)(\.txt)?$`)
	lockFile   = lazy.MustCompile(`^(go\.sum|package-lock\.json|pnpm-lock\.yaml|.*\.lock)$`)
	dataFolder = lazy.MustCompile(`(^|/)(testdata|_*fixtures_*|__snapshots__)/`)
)

// onTestSide reports whether all of a file is on the test side, by its name alone.
func onTestSide(file string) bool {
	return (lang.IsTest(file) || runnerFile.MatchString(path.Base(file))) && !IsProse(file)
}

// IsProse reports whether a file is documentation, which no test can prove.
func IsProse(file string) bool { return prose.MatchString(file) && !dataFolder.MatchString(file) }

// testScripts are the base's files that a test command runs and the request does not name.
func testScripts(base repofs.Tree, commands []string, request string) set {
	all := strings.Join(commands, "\n")
	for _, manifest := range []string{"package.json", "Makefile"} {
		data, _ := base.Read(manifest) // nil if there is none
		if _, tests := dividerOf(manifest).split(data); manifest == "Makefile" {
			all += "\n" + tests
		} else {
			all += strings.ReplaceAll(tests, `"`, "\n")
		}
	}
	scripts := set{}
	for _, m := range scriptCall.FindAllStringSubmatch(all, -1) {
		if _, exists := base.Stat(path.Clean(m[1])); exists && !strings.Contains(request, path.Base(m[1])) {
			scripts.add(path.Clean(m[1]))
		}
	}
	return scripts
}

// divider takes apart a file that has both sides, and puts one version's code together with another's tests.
type divider struct {
	split func(data []byte) (code, tests string)
	join  func(code, tests string) string
}

var (
	pytestSection = lazy.MustCompile(`(?m)^\[(tool[.:])?pytest[\w.]*\].*\n(([^\[\n].*)?(\n|\z))*`)
	testTarget    = lazy.MustCompile(`(?m)^(\.IGNORE|tests?|check|test[-_][\w-]+)[ \t]*:([^=\n].*)?(\n\t.*)*(\n|\z)`)
	rustTests     = lazy.MustCompile(`(?ms)^#\[cfg\(test\)\]\s*(pub )?mod \w+ \{\n.*?^\}(\n|\z)`)
)

// dividerOf is the zero divider for a file that is all on one side.
func dividerOf(file string) divider {
	var part *lazy.Regexp
	switch name := path.Base(file); {
	case name == "package.json":
		return divider{splitPackage, joinPackage}
	case name == "pyproject.toml" || name == "setup.cfg" || name == "tox.ini":
		part = pytestSection
	case strings.EqualFold(name, "Makefile") || name == "GNUmakefile":
		part = testTarget
	case path.Ext(name) == ".rs":
		part = rustTests
	default:
		return divider{}
	}
	return divider{
		split: func(data []byte) (code, tests string) {
			whole := string(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")))
			return strings.TrimSpace(part.ReplaceAllString(whole, "")), strings.TrimSpace(strings.Join(part.FindAllString(whole, -1), ""))
		},
		join: func(code, tests string) string { return code + "\n\n" + tests + "\n" },
	}
}

type jsonObject = map[string]json.RawMessage

// splitPackage takes the runners' settings out of a package.json, and the scripts that its test script leads to.
func splitPackage(data []byte) (code, tests string) {
	var manifest jsonObject
	var scripts map[string]string
	if json.Unmarshal(data, &manifest) != nil || manifest == nil {
		return string(data), ""
	}
	_ = json.Unmarshal(manifest["scripts"], &scripts) // there may be none
	own, reached := jsonObject{}, map[string]string{}
	for names := []string{"pretest", "test", "posttest"}; len(names) > 0; names = names[1:] {
		if script, ok := scripts[names[0]]; ok {
			reached[names[0]], names = script, append(names, strings.Fields(script)...)
			delete(scripts, names[0])
		}
	}
	for _, key := range []string{"jest", "mocha", "ava"} {
		if value, ok := manifest[key]; ok {
			own[key] = value
			delete(manifest, key)
		}
	}
	manifest["scripts"], own["scripts"] = json.RawMessage(marshal(scripts)), json.RawMessage(marshal(reached))
	return marshal(manifest), marshal(own)
}

func joinPackage(code, tests string) string {
	var manifest jsonObject
	scripts := map[string]string{}
	for _, part := range []string{code, tests} { // decoding into a map adds to it
		var more map[string]string
		_ = json.Unmarshal([]byte(part), &manifest)
		_ = json.Unmarshal(manifest["scripts"], &more)
		maps.Copy(scripts, more)
	}
	if manifest == nil {
		return code
	}
	manifest["scripts"] = json.RawMessage(marshal(scripts))
	return marshal(manifest)
}

func marshal(value any) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(value) // strings, and JSON that has been parsed
	return out.String()
}

// edit is the two versions of a changed file, or of its part on one side. A version that does not exist is empty.
type edit struct {
	old, new *source
	// settings is set for the runner's settings, where a change demands nothing new of the code.
	settings bool
}

func (e edit) path() string { return e.new.path }

// divide puts a changed file on its side, or its parts on both.
func (c *Change) divide(file string, scripts set) {
	before, after := version(c.base.tree, file), version(c.head.tree, file)
	whole := func() edit {
		return edit{c.base.source(file), c.head.source(file), runnerFile.MatchString(path.Base(file))}
	}
	d := dividerOf(file)
	switch {
	case onTestSide(file) || scripts.has(file):
		c.tests, c.OldTests, c.NewTests = append(c.tests, whole()), append(c.OldTests, before), append(c.NewTests, after)
		return
	case IsProse(file):
		return
	case d.split == nil || after.Delete:
		c.code = append(c.code, whole())
		return
	}
	oldCode, oldTests := d.split(before.Data)
	newCode, newTests := d.split(after.Data)
	if oldCode != newCode {
		c.code = append(c.code, edit{old: parse(file, []byte(oldCode)), new: parse(file, []byte(newCode))})
	}
	if oldTests == newTests {
		return
	}
	tests := edit{parse(file, []byte(oldTests)), parse(file, []byte(newTests)), path.Ext(file) != ".rs"}
	if !tests.settings { // results are matched with the tests of the whole file
		tests.old.tests, tests.new.tests = c.base.source(file).tests, c.head.source(file).tests
	}
	c.tests = append(c.tests, tests)
	c.OldTests = append(c.OldTests, repofs.Change{Path: file, Mode: after.Mode, Data: []byte(d.join(newCode, oldTests))})
	c.NewTests = append(c.NewTests, repofs.Change{Path: file, Mode: after.Mode, Data: []byte(d.join(oldCode, newTests))})
}

// version is the change that gives a file the content that it has in tree.
func version(tree repofs.Tree, file string) repofs.Change {
	entry, exists := tree.Stat(file)
	data, _ := tree.Read(file) // one that is too large to read is tested as if it were empty
	return repofs.Change{Path: file, Data: data, Mode: entry.Mode, Delete: !exists}
}

// changesBehaviour reports whether the code side changes anything but comments, layout and dependencies.
func (c *Change) changesBehaviour() bool {
	return slices.ContainsFunc(c.code, func(e edit) bool {
		if _, isManifest := lang.ManifestOf(e.path()); isManifest != nil || lockFile.MatchString(path.Base(e.path())) {
			return false
		}
		if lang.Language(e.path()) == "" || c.base.has(e.path()) != c.head.has(e.path()) {
			return true
		}
		return meaning(e.old.tokens) != meaning(e.new.tokens)
	})
}
