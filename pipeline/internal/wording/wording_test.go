package wording

import (
	"slices"
	"testing"
)

func TestVague(t *testing.T) {
	for request, want := range map[string]bool{
		"make it better": true, "Fix the bug!": true, "it doesn't work": true, "fix login": true, "???": true,
		"add fizzbuzz": false, "a tic tac toe game": false, "修正登录页面的错误": false, "sort the users by name": false,
	} {
		if got := Vague(request, false); got != want {
			t.Errorf("Vague(%q) = %v", request, got)
		}
	}
	if Vague("fix login", true) {
		t.Error("a word that the repository knows is something to go on")
	}
}

func TestTestWords(t *testing.T) {
	for id, want := range map[string][]string{
		"test_parser_lib.py::test_render":      {"render"},
		"tests/test_a.py::Cart::test_total[1]": {"total"},
		"example.com/cart.TestAddItem/empty":   {"add", "item"},
	} {
		if got := TestWords(id); !slices.Equal(got, want) {
			t.Errorf("%s: %q, want %q", id, got, want)
		}
	}
}

func TestNamedTests(t *testing.T) {
	ids := []string{"pkg:TestSum", "pkg:TestSumAll", "tests/test_a.py::test_one", "test_b.BTest.test_two"}
	for request, want := range map[string][]string{
		"TestSum fails.":                      ids[:1],
		"Make tests/test_a.py pass":           ids[2:3],
		"test_two does not pass":              ids[3:],
		"Add tests, and test the new feature": {},
	} {
		if got := NamedTests(request, ids); !slices.Equal(got, want) {
			t.Errorf("%q: got %v, want %v", request, got, want)
		}
	}
}
