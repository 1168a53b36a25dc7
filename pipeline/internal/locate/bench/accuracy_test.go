package main

import (
	"testing"

	"github.com/pullwright/pullwright/pipeline/internal/locate"
)

func TestCounting(t *testing.T) {
	var matches []locate.Match
	for _, path := range []string{"a", "b", "c", "d", "e", "f"} {
		matches = append(matches, locate.Match{Path: path})
	}
	outcomes := []outcome{{missing: true}}
	for _, gold := range [][]string{{"f", "a"}, {"e"}, {"f"}, {"absent"}} {
		outcomes = append(outcomes, judge(issue{Gold: gold}, matches))
	}
	if got, want := row(outcomes), "4\t1\t1 (25.0%)\t1 (25.0%)\t2 (50.0%)\t3 (75.0%)\t1 (25.0%)"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
