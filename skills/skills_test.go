package skills

import (
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"
)

func loadOne(t *testing.T, file string) (Skill, []string) {
	library, warnings, err := Load(fstest.MapFS{"a/SKILL.md": {Data: []byte(file)}})
	if err != nil {
		t.Fatal(err)
	}
	skill, _ := library.Get("mine")
	skill.Files = nil
	return skill, warnings
}

func TestBuiltInSkillsLoad(t *testing.T) {
	library, warnings, err := Load(nil)
	if err != nil || len(warnings) > 0 || len(library.All()) != 14 || len(library.Findings()) > 0 {
		t.Fatalf("%d skills, %v, %v", len(library.All()), warnings, err)
	}
}

func TestDefaultsAndOtherToolsShapes(t *testing.T) {
	want := Skill{
		ID: "mine", Name: "mine", Version: "1.0.0", Stage: "general", Description: "Use when: x", Tags: []string{"a", "b"},
		Mode: "llm_only", Source: ProjectDir + "/a/SKILL.md", Body: "One\n---\nTwo",
	}
	for _, file := range []string{
		"---\nname: mine\ntags: [a, b]\ndescription: Use when: x\n---\nOne\n---\nTwo\n",
		"---\nname: mine\nargument-hint: [file] [line]\nallowed-tools: [Read]\ntags: [a, b]\ndescription: Use\n  when: x\n---\nOne\n---\nTwo\n",
		"\xef\xbb\xbf---\r\nid: mine\r\ndescription: >\r\n  Use when:\r\n  x\r\ntags: a, b\r\ncompatibility: any\r\nmetadata: {a: {b: c}}\r\n---\r\nOne\r\n---\r\nTwo",
	} {
		if got, warnings := loadOne(t, file); !reflect.DeepEqual(got, want) || len(warnings) > 0 {
			t.Errorf("%.200q: %+v, %v", file, got, warnings)
		}
	}
}

func TestMalformedSkillsAreSkipped(t *testing.T) {
	for file, want := range map[string]string{
		"Just text": "no front matter", "---\n---\n": "no description", "---\nname: [\n---\n": "not valid",
		"---\nname: mine\ndescription: d\nexecution: {mode: magic}\n---\n":                      "execution.mode",
		"---\nname: mine\ndescription: d\nschema_version: 2\n---\n":                             "update Pullwright",
		"---\nname: mine\ndescription: d\nmin_agent_runtime: '>=1.1'\n---\n":                    "update Pullwright",
		"---\nname: mine\ndescription: d\ncompatibility: {min_agent_runtime: soon}\n---\n":      "write a version",
		"---\nname: mine\ndescription: d\ncompatibility: {required_system_tools: [./x]}\n---\n": "name each program alone",
		"---\nname: mine\ndescription: d\nexecution: {mode: magic}\nother: [a] b\n---\n":        "execution.mode",
		"\x00\x01":                      "not text",
		strings.Repeat("-", maxBytes+1): "make it smaller",
	} {
		if got, warnings := loadOne(t, file); got.ID != "" || len(warnings) != 1 || !strings.Contains(warnings[0], want) {
			t.Errorf("%.200q: %+v, %v", file, got, warnings)
		}
	}
}

func TestFindings(t *testing.T) {
	const good = "id: a.b\nname: Good\ndescription: Twenty characters ok\n"
	for _, c := range []struct {
		front, want string
		told        bool
	}{
		{good + "version: 1.2.3-rc.1+7\nmin_agent_runtime: 1.0\n", "", false},
		{good + "execution: {mode: deterministic_only, entrypoint: 'h:run'}\ncontracts: {input_schema: ./in.yaml, output: {type: object}}\n", "", false},
		{"name: a\ndescription: d\nversion: 3\n", "", false},
		{"description: d\n", "warning: its name has 0", false},
		{"name: B\ndescription: d\n", "warning: its name is", false},
		{"name: a\ndescription: " + strings.Repeat("d", 1025) + "\n", "warning: its description has 1025", false},
		{strings.Replace(good, "a.b", "ab", 1), "problem: its id", false},
		{strings.Replace(good, "Good", "Go", 1), "problem: its name has 2", false},
		{strings.Replace(good, "Good", strings.Repeat("é", 61), 1), "problem: its name has 61", false},
		{strings.Replace(good, " ok", " o", 1), "problem: its description has 19", false},
		{strings.Replace(good, "Twenty characters ok", strings.Repeat("d", 301), 1), "problem: its description has 301", false},
		{good + "version: 1.0\n", "problem: its version", false},
		{good + "version: v1.0.0\n", "problem: its version", false},
		{good + "stage: later\n", "problem: its stage", false},
		{good + "execution: {validator: h.py}\n", `warning: execution has the unknown field "validator"`, false},
		{good + "execution: {entrypoint: h.py}\n", "warning: execution.entrypoint is not run", false},
		{good + "required_system_tools: [no-such-program]\n", "warning: it needs no-such-program", false},
		{good + "execution: {mode: deterministic_only}\n", "problem: the mode deterministic_only needs", true},
		{good + "execution: {mode: deterministic_only, entrypoint: ../outside.py}\n", "problem: execution.entrypoint is", true},
		{good + "deterministic_validator: 'h.py:a b'\n", "problem: deterministic_validator is", true},
		{good + "contracts: {input: 'models.py:Input'}\n", "warning: its input contract", true},
		{good + "contracts: {output: 'https://example.com/s.json'}\n", "warning: its output contract", true},
		{good + "contracts: text\n", "warning: contracts has no", true},
		{good + "contracts: {input: gone.json}\n", "gone.json is not in the skill's folder", true},
		{good + "contracts: {input: ../s.json}\n", "outside the skill's folder", true},
		{good + "contracts: {input: {$ref: 'file:///s.json'}}\n", "outside the skill's folder", true},
		{good + "contracts: {input: {type: 7}}\n", "problem: its input contract is not enforced", true},
	} {
		library, warnings, _ := Load(fstest.MapFS{
			"a/SKILL.md": {Data: []byte("---\n" + c.front + "---\n")}, "a/h.py": {}, "outside.py": {}, "s.json": {Data: []byte("{}")},
			"a/in.yaml": {Data: []byte("type: object")},
		})
		var got []string
		for _, f := range library.Findings() {
			got = append(got, f.Severity+": "+f.Message)
		}
		if len(library.All()) != 15 || len(got) != min(len(c.want), 1) || !strings.Contains(strings.Join(got, ""), c.want) || c.told != (len(warnings) > 0) {
			t.Errorf("%.200q: findings %q, warnings %q", c.front, got, warnings)
		}
	}
}

func TestContractFollowsReferences(t *testing.T) {
	library, warnings, _ := Load(fstest.MapFS{
		"a/SKILL.md":         {Data: []byte("---\nname: a\ndescription: d\ncontracts: {input: schemas/in.json}\n---\n")},
		"a/schemas/in.json":  {Data: []byte(`{"properties": {"n": {"$ref": "num.yaml"}}}`)},
		"a/schemas/num.yaml": {Data: []byte("type: integer")},
	})
	skill, _ := library.Get("a")
	if err := skill.Breach("input", []byte(`{"n": 1}`)); err != nil || len(warnings) > 0 {
		t.Error(err, warnings)
	}
	if err := skill.Breach("input", []byte(`{"n": "x"}`)); err == nil || err.Error() != "at '/n': got string, want integer" {
		t.Error(err)
	}
}

// TestCollections loads other people's skills: PULLWRIGHT_TEST_SKILLS lists checkouts as PATH lists folders.
func TestCollections(t *testing.T) {
	dirs := filepath.SplitList(os.Getenv("PULLWRIGHT_TEST_SKILLS"))
	if len(dirs) == 0 {
		t.Skip("PULLWRIGHT_TEST_SKILLS is not set")
	}
	for _, dir := range dirs {
		library, warnings, err := Load(nil, dir)
		if err != nil || len(warnings) > 0 {
			t.Fatal(err, warnings)
		}
		loaded, files := map[string]bool{}, 0
		for _, skill := range library.All() {
			loaded[skill.Source] = true
		}
		err = filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Name() == "SKILL.md" {
				if files++; !loaded[name] {
					t.Errorf("%s did not load", name)
				}
			}
			return err
		})
		if err != nil || files == 0 {
			t.Errorf("%s: %d skills, %v", dir, files, err)
		}
		for _, f := range library.Findings() {
			if f.Severity == problem {
				t.Errorf("%s: %s", f.Source, f.Message)
			}
		}
		t.Logf("%s: %d skills, %d warnings from check", dir, files, len(library.Findings()))
	}
}
