package plan

import (
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/pipeline/internal/wording"
)

// This file decides which of the tests that fail on the base are the request's concern.

const shownFailing = 12

// failing returns the failing tests that the planner may adopt: those that the request names, and those whose own name
// shares a telling word with it. A test that merely lies near the change is not shown.
func (p *planner) failing() []string {
	if p.revision {
		return nil
	}
	all, stems := p.run.Record.Baseline.Failing, wording.Telling(p.request)
	failing := wording.NamedTests(p.request, all)
	for _, id := range all {
		if len(failing) >= shownFailing {
			break
		}
		if p.run.Settings.Test != "" || wording.AboutFailingTests(p.request) || slices.ContainsFunc(wording.TestWords(id), func(stem string) bool { return stems[stem] }) {
			failing = appendNew(failing, id)
		}
	}
	return failing[:min(len(failing), shownFailing)]
}

// mustPass returns the base's failing tests that the request names or the planner adopted. A request that speaks of
// failing tests, where neither picks any, means all of them. Failing that, naming `total` names the test `test_total`.
func (p *planner) mustPass(plan *record.Plan) []string {
	failing, offered := p.run.Record.Baseline.Failing, p.failing()
	wanted := append(wording.NamedTests(p.request, failing), slices.DeleteFunc(plan.MustPass, func(id string) bool { return !slices.Contains(offered, id) })...)
	for _, earlier := range p.run.Record.Plans() {
		wanted = append(wanted, earlier.Plan.MustPass...)
	}
	if len(wanted) == 0 && wording.AboutFailingTests(p.request) {
		return failing
	}
	if len(wanted) == 0 {
		for _, def := range p.reader.NamedIn(filesOf(plan.Tasks), p.query.Loosely()) {
			own := wording.TestWords(def.Name)
			wanted = append(wanted, slices.DeleteFunc(slices.Clone(offered), func(id string) bool {
				return !def.Function || strings.Join(wording.TestWords(id), " ") != strings.Join(own, " ")
			})...)
		}
	}
	return slices.DeleteFunc(slices.Clone(failing), func(id string) bool { return !slices.Contains(wanted, id) })
}
