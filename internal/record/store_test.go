package record

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/pullwright/pullwright/gitops"
)

func newRepo(t testing.TB) *gitops.Repo {
	repo, err := gitops.Init(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { repo.Close() })
	return repo
}

func TestLongTextsLeaveRunJSONAndComeBack(t *testing.T) {
	repo := newRepo(t)
	record := &Record{
		SchemaVersion: 1, RunID: "a1", Planning: []*Planning{NewPlanning("")},
		Request: Request{Text: strings.Repeat("long ", 9000)}, Calls: []Call{{Reply: `{"$blob": "run.json"}`}},
	}
	first, err := Save(repo, record, "", nil, "Start")
	if err != nil {
		t.Fatal(err)
	}
	if got, version, err := LoadWithCommit(repo, "a1"); err != nil || version != first || !reflect.DeepEqual(got, record) {
		t.Errorf("got %+v, %v", got, err)
	}
	_, files, _ := repo.LoadRun("a1")
	if main, _ := files.Read(mainFile); len(main) == 0 || len(main) > 3000 {
		t.Errorf("run.json has %d bytes", len(main))
	}
	if _, err := Save(repo, record, "", nil, "Stale"); err == nil {
		t.Error("a stale save overwrote the record")
	}
}

func TestStoredForms(t *testing.T) {
	for main, want := range map[string]string{
		`{"schema_version":1,"run_id":"a1","planning":[{}],"request":{"text":{"$blob":"blobs/x"}}}`: "",
		`{"schema_version":2,"run_id":"a1","planning":[{}]}`:                                        "update Pullwright",
		`{"schema_version":1,"run_id":"b2","planning":[{}]}`:                                        "belongs to",
		`{"schema_version":1,"run_id":"a1","planning":[null]}`:                                      "null",
		`{"schema_version":1,"run_id":"a1"}`:                                                        "no planning",
	} {
		repo := newRepo(t)
		if _, err := repo.SaveRun("a1", "", map[string][]byte{mainFile: []byte(main), "blobs/x": []byte("text")}, nil, "Start"); err != nil {
			t.Fatal(err)
		}
		record, _, err := LoadWithCommit(repo, "a1")
		if want == "" && (err != nil || record.Request.Text != "text") || want != "" && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%s: %v", main, err)
		}
	}
}

// BenchmarkSave adds one reply to a record that has 30, with 10 attempts and their diffs.
func BenchmarkSave(b *testing.B) {
	repo, result := newRepo(b), &Result{TaskID: "t1"}
	record := &Record{SchemaVersion: 1, RunID: "a1", Results: []*Result{result}}
	long := func(n int) string { return strings.Repeat(fmt.Sprintln("a line of code, number", n), 80) }
	for n := range 30 {
		record.Calls = append(record.Calls, Call{Key: fmt.Sprint("coder/t1/attempt", n), Reply: long(n)})
		if n < 10 {
			result.Attempts = append(result.Attempts, &Attempt{Diff: "+" + long(n), Checks: make([]Check, 4), Tests: &TestRun{}})
		}
	}
	version, err := Save(repo, record, "", nil, "Start")
	for n := 30; b.Loop(); n++ {
		if err != nil {
			b.Fatal(err)
		}
		record.Calls[0].Reply = long(n)
		version, err = Save(repo, record, version, nil, "Call")
	}
}
