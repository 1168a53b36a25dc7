package prompt

import (
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/pullwright/pullwright/internal/text"
)

var update = flag.Bool("update", false, "write the golden files")

func saying(s string) Fill { return func(int) string { return s } }

func TestGolden(t *testing.T) {
	code := Code{
		Files: saying("<the task's files>"), Named: saying("<what is named>"), Earlier: saying("<earlier work>"),
		Looked: saying("<earlier look-ups>"), Callers: saying("<callers>"), TestSample: saying("<a test>"),
	}
	job := Job{
		Title: "Round the total", Description: "Round to cents.", Change: []string{"cart.py"}, Create: []string{"test_cart.py"},
		Skills: "<skills>", Forms: "<the forms of an edit>", Looks: true,
	}
	failed := Trouble{Failure: "test_total failed", Notes: []string{"<a hint>"}, Tried: []string{"Try 1 failed"}, Advice: "<advice>\n\n"}
	for name, got := range map[string]string{
		"first":      First("<the statement>", "<rules>", code, Trouble{}, job, 9000),
		"afresh":     First("<the statement>", "", Code{Files: code.Files}, failed, job, 9000),
		"review":     First("", "", Code{Files: code.Files}, Trouble{Review: "<a finding>"}, job, 9000),
		"stub":       First("", "", Code{}, Trouble{}, Job{Function: "total", Head: "def total():", Forms: job.Forms}, 9000),
		"correction": Next(failed, saying("<code>"), 9000),
		"refusal":    Next(Trouble{Failure: "old", Refusal: "<why>"}, saying(""), 9000),
		"testfirst":  Next(Trouble{Failure: "<it passes>", TestFirst: true}, saying(""), 9000),
		"idle":       Next(Trouble{Refusal: "<why>", Idle: true}, saying(""), 9000),
		"answers":    Answers(saying("<answers>"), 2, 9000) + Answers(saying("<answers>"), 0, 9000),
		"parts":      Missing([]string{"test_cart.py"}) + Again("<why>", 2) + Skeleton("a.py", "pass", true) + Body("a.py", "f") + Section("b.py", 1, true) + Section("b.py", 2, false),
	} {
		file := "testdata/" + name + ".txt"
		if *update {
			if err := os.WriteFile(file, []byte(got), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if want, err := os.ReadFile(file); err != nil || got != string(want) {
			t.Errorf("%s (%v); after reading it, run with -update:\n%s", file, err, got)
		}
	}
}

func TestFillsTakeOnlyWhatTheTextsLeave(t *testing.T) {
	greedy := func(room int) string { return strings.Repeat("abc", room) }
	got := Lay(200, Part{Heading: "One", Fill: greedy}, Part{Heading: "Two", Fill: greedy}, Part{Heading: "Job", Text: strings.Repeat("do ", 50)})
	if tokens := text.Tokens(got); tokens > 200 || tokens < 190 || strings.Contains(got, "Two") || !strings.Contains(got, "Job") {
		t.Errorf("%d tokens: %s", tokens, got)
	}
}
