package skills

import (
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
	return skill, warnings
}

func TestBuiltInSkillsLoad(t *testing.T) {
	library, warnings, err := Load(nil)
	if err != nil || len(warnings) > 0 || len(library.All()) != 10 {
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
		"\xef\xbb\xbf---\r\nid: mine\r\ndescription: >\r\n  Use when:\r\n  x\r\ntags: a, b\r\ncompatibility: any\r\ncontracts: {input: text}\r\n---\r\nOne\r\n---\r\nTwo",
	} {
		if got, warnings := loadOne(t, file); !reflect.DeepEqual(got, want) || len(warnings) > 0 {
			t.Errorf("%q: %+v, %v", file, got, warnings)
		}
	}
}

func TestMalformedSkillsAreSkipped(t *testing.T) {
	for file, want := range map[string]string{
		"Just text": "no front matter", "---\n---\n": "neither an id nor a name", "---\nname: [\n---\n": "not valid",
		"---\nname: mine\ndescription: d\nexecution: {mode: magic}\n---\n": "execution.mode",
		"---\nname: mine\ndescription: d\nschema_version: 2\n---\n":        "update Pullwright",
	} {
		if got, warnings := loadOne(t, file); got.ID != "" || len(warnings) != 1 || !strings.Contains(warnings[0], want) {
			t.Errorf("%q: %+v, %v", file, got, warnings)
		}
	}
}
