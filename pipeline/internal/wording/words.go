// Package wording reads a request with no model: its telling words, and the tests that it names.
// It knows English only, so its rules rank and hint. They never permit an edit or choose its target.
package wording

import (
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
)

var (
	word = lazy.MustCompile(`[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|[\p{Latin}\p{Cyrillic}\p{Greek}\p{Arabic}\p{Hebrew}\p{Hangul}\p{Devanagari}\pM\pN_]+|\pL+`)
	// A full stop ends a clause only before a space, so that file names stay whole.
	clauseEnd = lazy.MustCompile(`(?i)[.!?;](\s|$)|\n\s*\n|\n\s*[-*#]|,? \bbut\b`)
	negation  = lazy.MustCompile(`(?i)\b(no|not|never|without|except|other|others|unrelated|beyond|outside|else|instead|avoid|leave|untouched|unchanged|out.of.scope|scope.out|non.goals?|prohibited)\b|n['’]t\b`)
	fenced    = lazy.MustCompile("(?s)```.*?(```|$)")
)

var filler = set(`a an the this that these those it its is are be was were to of in on at for from with by as and or so
	we i you my our your all any some each please should must can could would will just up more much very also into s t`)

func set(words string) map[string]bool {
	members := map[string]bool{}
	for w := range strings.FieldsSeq(words) {
		members[w] = true
	}
	return members
}

// Words splits text into lower-case words. In scripts without spaces, each character counts as one.
func Words(s string) []string {
	return word.FindAllString(strings.ToLower(s), -1)
}

// Stems returns the words of s that carry meaning, without their endings, so that "Adding files" equals "add file".
func Stems(s string) map[string]bool {
	stems := map[string]bool{}
	for _, w := range Words(s) {
		if filler[w] {
			continue
		}
		for _, ending := range []string{"ation", "ing", "ate", "ed", "es", "s", "e"} {
			if stem, ok := strings.CutSuffix(w, ending); ok && len(stem) >= 3 {
				w = stem
				break
			}
		}
		stems[strings.TrimSuffix(w, "at")] = true
	}
	return stems
}

// Negated reports whether s says what not to do, or speaks of things other than the request's.
func Negated(s string) bool { return negation.MatchString(s) }

// Demands returns the clauses of a request that ask for something: no code blocks, nothing negated,
// and nothing listed under a negated heading such as "Out of scope:".
func Demands(request string) []string {
	var lines, demands []string
	excluded := false
	for line := range strings.Lines(fenced.ReplaceAllString(request, "\n\n")) {
		if trimmed := strings.TrimSpace(line); strings.HasPrefix(trimmed, "#") || strings.HasSuffix(trimmed, ":") {
			excluded = Negated(trimmed)
		}
		if !excluded {
			lines = append(lines, line)
		}
	}
	for _, clause := range clauseEnd.Split(strings.Join(lines, ""), -1) {
		if strings.TrimSpace(clause) != "" && !Negated(clause) {
			demands = append(demands, clause)
		}
	}
	return demands
}

var (
	generic = set(`fix make improve better good great nice nicer faster fast clean cleanup tidy refactor update change do does
		doesn don not no work works working broken wrong bug bugs issue issues problem problems error errors code thing
		things stuff something everything anything app project repo repository program help need needs want performance
		quality add build create write implement new feature features optimise optimize asap now there here me again`)
	building = set(`add build create write implement generate make convert parse print sort count compute`)
)

// Vague reports whether a request gives nothing to go on: a few words that name no thing to build,
// and nothing in the repository. located says whether any file matched it.
func Vague(request string, located bool) bool {
	words := Words(request)
	telling, builds := 0, false
	for _, w := range words {
		builds = builds || building[w]
		if !filler[w] && !generic[w] {
			telling++
		}
	}
	if telling == 0 {
		return len(words) <= 12
	}
	return telling == 1 && len(words) <= 4 && !located && !builds
}

// Phrases returns the first few pairs of telling words that stand together in a request's first line.
func Phrases(request string) (pairs []string) {
	const most = 6
	title, _, _ := strings.Cut(strings.TrimSpace(request), "\n")
	words := Words(title)
	for i := 1; i < len(words) && len(pairs) < most; i++ {
		if a, b := words[i-1], words[i]; min(len(a), len(b)) > 3 && !filler[a] && !filler[b] && !generic[a] && !generic[b] {
			pairs = append(pairs, a+" "+b)
		}
	}
	return pairs
}
