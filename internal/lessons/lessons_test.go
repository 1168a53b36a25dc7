package lessons

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/pullwright/pullwright/internal/record"
)

func TestSignature(t *testing.T) {
	for failure, want := range map[string]string{
		"`go test .` failed:\nshop/cart.go:16: declared and not used: n\nshop/cart.go:20: undefined: x": "declared and not used: n",
		"`go vet ./...` failed:\n./a.go:3:2: \"os\" imported and not used":                              `"os" imported and not used`,
		"test_a.py::test_x failed:\ntest_a.py:5: in test_x\nE   NameError: name 'os' is not defined":    "NameError: name 'os' is not defined",
		"test_a.T.test_sum failed:\nFile \"test_a.py\", line 9\nAssertionError: 30 != 35":               "test_a.T.test_sum failed: AssertionError: N != N",
		"example.com/shop.TestTotal failed:\nshop_test.go:7: got 30, want 35":                           "example.com/shop.TestTotal failed: got N, want N",
		"p.TestX failed:\npanic: runtime error: index out of range [3] with length 3\nat p.go:4":        "panic: runtime error: index out of range [N] with length N",
		"`cargo test` failed:\nerror[E0382]: borrow of moved value: `name`\n --> src/lib.rs:4:5":        "error[E0382]: borrow of moved value: `name`",
	} {
		if got := Signature(failure); got != want {
			t.Errorf("%q:\n got %s\nwant %s", failure, got, want)
		}
	}
}

const failure = "t failed:\nNameError: name 'os' is not defined"

// corrected is a run whose first attempt fails, and whose correction ends with status.
func corrected(n int, diff, shown string, status record.Status) *record.Record {
	return &record.Record{RunID: fmt.Sprint(n), StartedAt: time.Unix(int64(n), 0), Results: []*record.Result{{TaskID: "t1", Attempts: []*record.Attempt{
		{Number: 1, Commit: "a", Status: record.StatusFailed, Error: failure},
		{Number: 2, Status: record.StatusRefused},
		{Number: 3, Commit: "b", Status: status, Diff: diff, Lesson: shown},
	}}}}
}

func TestConfidence(t *testing.T) {
	book := &Book{}
	book.Learn(corrected(0, "+import os\n", "", record.StatusPassed), false)
	lesson := book.For(failure, nil)
	for n, step := range []struct {
		status record.Status
		want   string
	}{
		{record.StatusPassed, "0.75 true"}, {record.StatusFailed, "0.60 true"}, {record.StatusFailed, "0.50 true"},
		{record.StatusFailed, "0.43 true"}, {record.StatusFailed, "0.38 true"}, {record.StatusFailed, "0.33 false"},
	} {
		for range 2 { // a resumed run is learned again
			book.Learn(corrected(n+1, "+other\n", lesson.ID, step.status), false)
		}
		if got := fmt.Sprintf("%.2f %v", lesson.Confidence(), book.For(failure, nil) != nil); got != step.want || len(book.Lessons) != 1 {
			t.Errorf("use %d: %s with %d lessons, want %s with one", n+1, got, len(book.Lessons), step.want)
		}
	}
}

func TestWhatIsNoLesson(t *testing.T) {
	editsTest, deferred := corrected(1, "+x\n", "", record.StatusPassed), corrected(1, "+x\n", "", record.StatusPassed)
	editsTest.Results[0].Last().Files = []record.File{{Flag: record.FlagEditedTest}}
	deferred.Results[0].Last().Checks = []record.Check{{Status: record.StatusDeferred}}
	for name, rec := range map[string]*record.Record{
		"failed": corrected(1, "+x\n", "", record.StatusFailed), "long": corrected(1, strings.Repeat("+x\n", 500), "", record.StatusPassed),
		"edits a test": editsTest, "deferred": deferred,
	} {
		book := &Book{}
		if book.Learn(rec, false); len(book.Lessons) > 0 {
			t.Errorf("%s: learned %+v", name, book.Lessons[0])
		}
	}
}

func TestForgottenStaysSo(t *testing.T) {
	rec, ours, theirs := corrected(1, "+import os\n", "", record.StatusPassed), &Book{}, &Book{}
	ours.Learn(rec, false)
	theirs.Learn(rec, true)
	ours.Forget(ours.Lessons[0].ID)
	ours.Learn(rec, false)
	ours.Merge(theirs)
	theirs.Merge(ours)
	if len(ours.Lessons)+len(theirs.Lessons) > 0 {
		t.Errorf("it came back: %v, %v", ours.Lessons, theirs.Lessons)
	}
}
