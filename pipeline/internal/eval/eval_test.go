package eval

import (
	"context"
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/ollama/ollama/api"

	"github.com/pullwright/pullwright/internal/model"
	"github.com/pullwright/pullwright/pipeline/internal/eval/task"
)

func TestWilson(t *testing.T) {
	for _, c := range []struct {
		k, n      int
		low, high float64
	}{{0, 0, 0, 1}, {0, 10, 0, 0.2775}, {10, 10, 0.7225, 1}, {5, 10, 0.2366, 0.7634}, {81, 263, 0.2553, 0.3662}} {
		if low, high := wilson(c.k, c.n); !(math.Abs(low-c.low) < 1e-4 && math.Abs(high-c.high) < 1e-4) {
			t.Errorf("%d of %d: %.4f to %.4f, want %v to %v", c.k, c.n, low, high, c.low, c.high)
		}
	}
}

func TestSignTestIsTwoSided(t *testing.T) {
	for _, c := range []struct {
		wins, losses int
		p            float64
	}{{0, 0, 1}, {3, 3, 1}, {5, 0, 2.0 / 32}, {0, 5, 2.0 / 32}, {8, 2, 2.0 * (1 + 10 + 45) / 1024}, {1000, 1000, 1}} {
		if p := signTest(c.wins, c.losses); !(math.Abs(p-c.p) < 1e-9) {
			t.Errorf("%d to %d: p = %v, want %v", c.wins, c.losses, p, c.p)
		}
	}
}

// summed makes a summary from a string for each contender, with a y for each task that it solved.
func summed(rows ...string) *Summary {
	s := &Summary{Found: make([]Found, len(rows[0]))}
	var contenders []Contender
	for i := range rows {
		contenders = append(contenders, Contender{Name: string(rune('A' + i))})
	}
	for n := range rows[0] {
		for i, row := range rows {
			if n < len(row) {
				s.Results = append(s.Results, Result{Contender: contenders[i].Name, Solved: row[n] == 'y', Verdict: []string{"unproven", "incomplete"}[n%2]})
			}
		}
	}
	s.sumUp(contenders)
	return s
}

func TestAdviceClaimsOnlyWhatTheSampleShows(t *testing.T) {
	for want, rows := range map[string][]string{
		"A solved 2 of 2 tasks, and a sample that small cannot tell": {"yy"},
		"A solved 9 of 10 tasks, so expect it to solve most":         {"yyyyyyyyy-"},
		"A solved 0 of 5 tasks, so expect it to fail":                {"-----"},
		"A sample of 5 tasks cannot tell A (5 solved) from B (0)":    {"yyyyy", "-----"},
		"Use B: it solved 6 of 6 tasks":                              {"------", "yyyyyy"},
		"cannot tell B (6 solved) from C (5),":                       {"------", "yyyyyy", "yyyyy-"},
		"None of these solved any of 6 tasks":                        {"------", "------"},
		"There is no task":                                           {""},
	} {
		if got := summed(rows...).Advice; !strings.Contains(got, want) {
			t.Errorf("%v: %q, want %q", rows, got, want)
		}
	}
}

func TestTotalsCoverOnlyTasksInCommon(t *testing.T) {
	a := summed("-yyy", "---").Totals[0]
	if a.Tasks != 3 || a.Solved != 2 || a.WronglyPassed != 1 || a.WronglyFailed != 1 {
		t.Errorf("got %+v", a)
	}
}

type countingServer struct{ model.Server }

func (countingServer) Chat(_ context.Context, req model.Request, _ func(model.Piece)) (model.Reply, error) {
	return model.Reply{Read: len(render(req)), Written: 1}, nil
}

func TestTheMeterCountsWhatFollowsTheLongestSharedStart(t *testing.T) {
	m := &meter{Server: countingServer{}}
	for _, prompt := range []string{"aaaa", "bb", "aaaacc"} {
		if _, err := m.Chat(t.Context(), model.Request{User: prompt}, nil); err != nil {
			t.Fatal(err)
		}
	}
	first := len(render(model.Request{User: "aaaa"}))
	fresh := first + len("bb\n") + len("cc\n")
	if got, want := m.total(), (Usage{Calls: 3, Tokens: 3*first + 3, NewTokens: fresh + 3, NewCharacters: fresh}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestAidersMessagesKeepTheirOrder(t *testing.T) {
	var messages []api.Message
	for pair := range strings.FieldsSeq("system:s user:a user:b assistant:c user:d assistant:e user:f system:g") {
		role, content, _ := strings.Cut(pair, ":")
		messages = append(messages, api.Message{Role: role, Content: content})
	}
	want := model.Request{System: "s", User: "a\n\nb", Turns: []model.Turn{{Reply: "c", Answer: "d"}, {Reply: "e", Answer: "f\n\ng"}}}
	if got := withMessages(model.Request{}, messages); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestTheBareModelsReplyBecomesItsFile(t *testing.T) {
	const pythonHead = "import re\n\n\ndef f(s):\n    \"\"\"Doc.\"\"\"\n"
	python := &task.Function{Language: task.Python, File: "a.py", Head: pythonHead}
	golang := &task.Function{Language: task.Go, File: "a.go", Head: "package solution\n\nfunc f(s string) string {\n"}
	for _, c := range []struct {
		function            *task.Function
		reply, has, hasNone string
	}{
		{python, " return s\n```\nThat is all.", pythonHead + "    return s\n", "That"},
		{python, " return g(s)\n\ndef g(s):\n    return s\n\nf(1)\n", "def g(s):\n    return s\n", "f(1)"},
		{python, " return 1\n\ndef f(s):\n    return 2\n", "return 1", "return 2"},
		{golang, "\treturn strings.ToUpper(s)\n}\n", `"strings"`, "panic"},
	} {
		if got := string(forFunction(c.function).read(c.reply)[0].Data); !strings.Contains(got, c.has) || strings.Contains(got, c.hasNone) {
			t.Errorf("%q gives:\n%s", c.reply, got)
		}
	}
}
