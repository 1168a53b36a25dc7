package skill

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"pgregory.net/rapid"

	"github.com/pullwright/pullwright/internal/proc"
	_ "github.com/pullwright/pullwright/internal/testing/seeded"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/skills"
)

func TestFits(t *testing.T) {
	for pair, want := range map[string]bool{
		"Python a.py": true, "python a.go": false, "markdown README.MD": true, "markdown a.rs": false, "rust a.rs": true,
		".tf a.tf": true, ".tf a.rs": false, "terraform a.tf": true, "terraform a.py": false, "py a.py": true,
	} {
		if language, file, _ := strings.Cut(pair, " "); Fits([]string{language}, []string{file}) != want {
			t.Errorf("%s: want %v", pair, want)
		}
	}
}

func TestRank(t *testing.T) {
	all := []skills.Skill{
		{ID: "a.idle", Description: "Plain", Source: skills.BuiltIn},
		{ID: "a.snake", Description: "Plain", Source: skills.BuiltIn, Languages: []string{"python"}},
		{ID: "failing", Description: "Writes database migrations"},
		{ID: "house-style", Description: "Plain"},
		{ID: "idle", Description: "Plain"},
		{ID: "new", Description: "Writes database migrations"},
		{ID: "proven", Description: "Writes database migrations"},
		{ID: "spotless", Description: "Plain"},
	}
	past := map[string]Tally{"failing": {Tasks: 3}, "proven": {Tasks: 3, Passed: 3}, "spotless": {Tasks: 9, Passed: 9}}
	var got []string
	for _, offer := range Rank(all, "Add a Migration, in house-style.", []string{"db.py"}, past) {
		got = append(got, offer.ID)
	}
	if want := []string{"house-style", "a.snake", "proven", "new", "failing", "spotless", "idle", "a.idle"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestWordsMeetAcrossEndings(t *testing.T) {
	for _, pair := range []string{"migration migrations", "query queries", "test Testing", "class classes", "fix fixes", "table tables", "setting settings", "cache caching", "Go GO", "表 表格"} {
		if a, b, _ := strings.Cut(pair, " "); newQuery(a).scores([]document{{text: b}})[0] == 0 {
			t.Errorf("%s: %v, %v", pair, stems(a), stems(b))
		}
	}
}

func TestLongSkillIsCutBySection(t *testing.T) {
	filler := strings.Repeat("Other advice.\n", 40)
	long := skills.Skill{
		ID: "long", Body: "# Title\n\nOpening.\n\n## Logging\n" + filler + "## Indexes\nName them.\n```sh\n# a comment\n```\n## Colours\n" + filler,
		Files: fstest.MapFS{"examples/index.sql": {Data: []byte("CREATE INDEX")}, "templates/huge.txt": {Data: []byte(filler)}, "templates/logo.png": {Data: []byte{0}}},
	}
	got, cut := Instructions([]skills.Skill{long, {ID: "short", Body: "Be brief."}}, "Add an index", 100)
	want := "# Title\n\nOpening.\n\n## Indexes\nName them.\n```sh\n# a comment\n```\n\nAn example to follow (index.sql):\n```\nCREATE INDEX\n```\nBe brief."
	if got != want || !slices.Equal(cut, []string{"long"}) {
		t.Errorf("got %q, cut %v", got, cut)
	}
}

func TestInstructionsKeepToTheBudget(t *testing.T) {
	lines := []string{"# Index", "## Other", "", "```", "````", "~~~", "An index.", strings.Repeat("long line ", 40), strings.Repeat("語", 90)}
	rapid.Check(t, func(t *rapid.T) {
		var chosen []skills.Skill
		for range rapid.IntRange(1, 3).Draw(t, "skills") {
			chosen = append(chosen, skills.Skill{Body: strings.Join(rapid.SliceOf(rapid.SampledFrom(lines)).Draw(t, "body"), "\n")})
		}
		tokens := rapid.IntRange(-5, 400).Draw(t, "tokens")
		got, _ := Instructions(chosen, "index", tokens)
		open := ""
		for line := range strings.Lines(got) {
			open = fenceAfter(open, line)
		}
		if text.Tokens(got) > max(tokens, 0) || open != "" {
			t.Fatalf("%d tokens, fence %q left open: %q", text.Tokens(got), open, got)
		}
	})
}

func TestDecode(t *testing.T) {
	for _, c := range []struct {
		step   string
		result proc.Result
		want   string
	}{
		{Validate, proc.Result{}, "[] <nil>"},
		{Validate, proc.Result{Stdout: `{"errors": ["no"]}`, ExitCode: 1}, "[no] <nil>"},
		{Validate, proc.Result{Stderr: "why", ExitCode: 3}, "[p exited with 3: why] <nil>"},
		{Validate, proc.Result{Stdout: `{"valid": false}`}, `wrote the field "valid"`},
		{Validate, proc.Result{Stdout: `{"files": {}}`}, `wrote the field "files"`},
		{Execute, proc.Result{Stdout: `{"file": {}}`}, `wrote the field "file"`},
		{Execute, proc.Result{Stdout: `{"files": ["a"]}`}, "write one JSON object"},
		{Execute, proc.Result{Stdout: "{\"files\": {\"a\": \"\xff\"}}"}, "write one JSON object"},
		{Execute, proc.Result{Stdout: "{}", Truncated: true}, "wrote too much"},
		{Execute, proc.Result{Stderr: "sh: x: not found", ExitCode: 127}, "cannot run: sh: x: not found"},
	} {
		out, err := Decode(skills.Skill{ID: "s"}, "p", c.step, c.result)
		if got := fmt.Sprint(out.Errors, err); !strings.Contains(got, c.want) {
			t.Errorf("%+v: %s", c.result, got)
		}
	}
}

// BenchmarkShortlist ranks 1,000 skills. They are made up, unless PULLWRIGHT_TEST_SKILLS lists folders of real ones to repeat.
func BenchmarkShortlist(b *testing.B) {
	library, _, err := skills.Load(nil, filepath.SplitList(os.Getenv("PULLWRIGHT_TEST_SKILLS"))...)
	if err != nil {
		b.Fatal(err)
	}
	loaded, random := library.All(), rand.New(rand.NewPCG(1, 1))
	all, past := make([]skills.Skill, 1000), map[string]Tally{}
	for i := range all {
		all[i] = loaded[i%len(loaded)]
		all[i].ID += fmt.Sprint("-", i)
		for os.Getenv("PULLWRIGHT_TEST_SKILLS") == "" && len(all[i].Description) < 300 {
			all[i].Description += " " + strconv.FormatUint(uint64(random.IntN(5000))*2654435761%(36*36*36*36*36*36), 36)
		}
		past[all[i].ID] = Tally{Tasks: i % 7, Passed: i % 7 / 2}
	}
	request := "The SQLite migration fails when a table has an index. Fix the Python script that writes it, add tests, and update the documentation."
	for b.Loop() {
		Rank(all, request, []string{"db/migrate.py", "README.md"}, past)
	}
}
