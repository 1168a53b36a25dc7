package testguard

import (
	"path"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
)

const (
	verb = `(?:chang|updat|modif|edit|rewrit|remov|delet|drop|skip|disabl|renam|adjust|adapt|refactor|replac|convert|migrat|relax|loosen|regenerat|touch|alter)(?:e|es|ed|ing|y|ying|ied|ping|ped)?`
	// tests is a word for them, or the name of one, or of a file of them.
	tests  = `(?:tests?|specs|assertions?|expected (?:values?|outputs?)|fixtures?|golden files?|snapshots?|[\w./-]*(?:test_|_test\b|\.test\.|\.spec\.|tests?/|testdata/|conftest)[\w./-]*|(?-i:Test[A-Z]\w*|[A-Z]\w*Test\b)[\w.]*)`
	broken = `(?:wrong|incorrect|outdated|obsolete|out of date|stale)`
)

var (
	fenced      = lazy.MustCompile("(?s)```.*?(```|$)")
	clauseEnd   = lazy.MustCompile(`(?i)[.!?;](\s|$)|\n\s*(\n|[-*#]|\d+\.)|,? but `)
	activeAsk   = lazy.MustCompile(`(?i)\b` + verb + `((?: \S+){0,5}?) (` + tests + `)(?:\W|$)`)
	jointAsk    = lazy.MustCompile(`(?i)\b` + verb + `\b.*(?:\band|\bincluding|\balong with|\bas well as) (?:in )?(?:its|their|the|all) (?:\w+ )?` + tests + `(?: accordingly| too| to match)?$`)
	passiveAsk  = lazy.MustCompile(`(?i)\b` + tests + `(?: \S+){0,3}? (?:(?:should|must|can|may|will|needs? to|ha(?:ve|s) to)(?: not| never)? be ` + verb + `|needs? ` + verb + `)\b|\b` + tests + `(?: itself)? (?:is|are) ` + broken + `|\b(?:fix|correct) (?:the |an? )?` + broken + ` ` + tests)
	frozen      = lazy.MustCompile(`(?i)\b` + tests + `\b.*\b(?:unchanged|untouched|as they are|alone)\b`)
	negation    = lazy.MustCompile(`(?i)\b(not|never|without|no|avoid|cannot|instead of|rather than|stop)\b|n['’]t\b`)
	otherObject = lazy.MustCompile(`(?i)\b(so|to|that|until|make|makes|making|pass|because|and|then|when|which|if|by|for|with|against|under|while|per|breaks?|broke|fails?|causes?)\b|,`)
	notTests    = lazy.MustCompile(`(?i)^(pass|fail|break|should|must|runner|coverage)`)
	testSetup   = lazy.MustCompile(`(?i)\btest (script|target|command|config\w*|settings)|\baddopts\b|\bpytest (config\w*|options|settings)`)
	setupAsk    = lazy.MustCompile(`(?i)\b(` + verb + `|switch|add|set|fix)\b`)
	fileName    = lazy.MustCompile(`[\w./-]+\.[a-zA-Z]{1,6}\b`)
)

// Permitted reports whether the request, in English, asks to change, remove or skip existing tests,
// and those of this file if it names any files. Asking for tests to pass is not that.
func Permitted(request, file string) bool {
	general, forbidden := false, false
	for _, clause := range clauseEnd.Split(fenced.ReplaceAllString(request, ". "), -1) {
		clause = strings.Join(strings.Fields(strings.NewReplacer("`", "", `"`, "", "*", "").Replace(clause)), " ")
		asks, denies := stance(clause)
		if testSetup.MatchString(clause) {
			asks = isConfig(file) && setupAsk.MatchString(clause) && !negation.MatchString(clause)
		} else if isConfig(file) && !strings.Contains(clause, path.Base(file)) {
			asks = false
		}
		named := slices.DeleteFunc(fileName.FindAllString(clause, -1), func(name string) bool { return !lang.IsTest(name) })
		switch {
		case !asks && !denies:
		case len(named) == 0:
			general, forbidden = general || asks, forbidden || denies
		case slices.ContainsFunc(named, func(name string) bool { return strings.HasSuffix("/"+file, path.Join("/", name)) }):
			return asks
		}
	}
	return general && !forbidden
}

// stance says whether a clause asks for tests to be edited, or rules that out.
func stance(clause string) (asks, denies bool) {
	var ends []int
	for from := 0; from < len(clause); {
		m := activeAsk.FindStringSubmatchIndex(clause[from:])
		if m == nil {
			break
		}
		between, after := clause[from+m[2]:from+m[3]], clause[from+m[1]:]
		if !otherObject.MatchString(between) && !notTests.MatchString(after) && !isNoun(clause[:from+m[0]]) {
			ends = append(ends, from+m[5])
		}
		from += m[2]
	}
	for _, pattern := range []*lazy.Regexp{jointAsk, passiveAsk} {
		if m := pattern.FindStringIndex(clause); m != nil {
			ends = append(ends, m[1])
		}
	}
	for _, end := range ends {
		// A negation reaches to the end of its part of the sentence, or of a list of verbs.
		lead := clause[:end]
		if i := strings.LastIndex(lead, " and "); i >= 0 && activeAsk.MatchString(lead[i:]) {
			lead = lead[i:]
		}
		if negation.MatchString(lead) {
			return false, true
		}
	}
	return len(ends) > 0, len(ends) == 0 && frozen.MatchString(clause)
}

var determiner = lazy.MustCompile(`(?i)\b(the|this|that|a|an|my|our|your|last|recent|after|since|i|we) $`)

// isNoun tells "the change breaks tests" and "we updated the tests" from a request.
func isNoun(before string) bool { return determiner.MatchString(before) }
