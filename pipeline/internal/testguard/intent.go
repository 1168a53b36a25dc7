// Package testguard reads the renames, moves and removals that a request orders.
package testguard

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
)

// Intent is what a request, in English, asks to have renamed, moved or removed. Each name is a
// file's path or a definition's name, as the request writes it.
type Intent struct {
	Renamed  []Rename
	Moved    []Rename // To is the new home
	Removed  []string // deleted or inlined
	Replaced []Rename
}

// Rename is an old name and what the request puts in its place.
type Rename struct{ From, To string }

const intentVerbs = `rename|move|relocate|remove|delete|drop|inline|replace|get rid of`

var (
	// order is a verb where it gives an order, unlike in "add a way to remove items".
	order = lazy.MustCompile(`(?i)(?:^|[,:] |\b(?:and|then|also|please|just|now|let's|(?:we|you) (?:should|must|can)|(?:need|want|like) to|(?:can|could) (?:you|we)) )(` + intentVerbs + `) `)
	// passiveOrder and nameChange are other ways to say the same.
	passiveOrder = lazy.MustCompile(`(?i)^(.+?) (?:should|must|can|needs? to|ha(?:s|ve) to) be (?:(renam|mov|remov|delet|inlin|replac)ed|(called|named))\b`)
	nameChange   = lazy.MustCompile(`(?i)\bchange the name of\b`)
	sentenceEnd  = lazy.MustCompile(`(?i)[.!?;](\s|$)|\n\s*(\n|[-*#]+|\d+\.)|,? but `)
	lineOrder    = lazy.MustCompile(`(?im)^\s*(` + intentVerbs + `) `)
	outOfScope   = lazy.MustCompile(`(?im)^\W*out of scope\b.*`)
	listBreak    = lazy.MustCompile(`(?i),? (?:and|along with|as well as) |, `)
	destination  = lazy.MustCompile(`(?i) (?:to|into|as|with|by|->|=>|→) `)
	phraseEnd    = lazy.MustCompile(`(?i)(?:^| )(?:in|from|of|at|on|for|out|inside|within|across|throughout|everywhere|so|because|since|which|that|when|if|it|too|now|entirely|completely|altogether|to|into|with|as)(?: |$)| \(`)
	kindWord     = lazy.MustCompile(`(?i)^(?:functions?|func|methods?|class(?:es)?|modules?|files?|packages?|helpers?|constants?|variables?|types?|structs?|fields?|propert(?:y|ies))$`)
	article      = lazy.MustCompile(`(?i)^(?:the|an?|its|their|both|all|old|new|obsolete|unused|deprecated|dead|private|public|exported)$`)
	plainName    = lazy.MustCompile(`^[\pL_$.][\pL\pN_$./-]*$`)
	sourceFile   = lazy.MustCompile(`\.(go|py|[cm]?[jt]sx?|rs|java|sh)$|/`)
)

// Asked reads the renames, moves and removals that a request orders.
func Asked(request string) Intent {
	var in Intent
	request = outOfScope.ReplaceAllString(fenced.ReplaceAllString(request, ". "), "")
	for _, clause := range sentenceEnd.Split(lineOrder.ReplaceAllString(request, "\n\n$0"), -1) {
		clause = active(strings.Join(strings.Fields(strings.NewReplacer("`", "", `"`, "", "*", "", "()", "").Replace(clause)), " "))
		found := order.FindAllStringSubmatchIndex(clause, -1)
		for i, m := range found {
			end := len(clause)
			if i+1 < len(found) {
				end = found[i+1][0]
			}
			if !negation.MatchString(clause[:m[2]]) {
				in.add(strings.ToLower(clause[m[2]:m[3]]), clause[m[1]:max(end, m[1])])
			}
		}
	}
	return in
}

func active(clause string) string {
	m := passiveOrder.FindStringSubmatch(clause)
	switch {
	case m == nil || negation.MatchString(m[1]):
		return nameChange.ReplaceAllString(clause, "rename")
	case m[3] != "":
		return "rename " + m[1] + " to" + clause[len(m[0]):]
	}
	return m[2] + "e " + m[1] + clause[len(m[0]):]
}

// add notes the objects of one verb, as in "a to b and c to d" or "a, b and c to d".
func (in *Intent) add(verb, objects string) {
	var waiting []string
	for _, part := range listBreak.Split(objects, -1) {
		if negation.MatchString(part) {
			return
		}
		sides := append(destination.Split(part, 2), "")
		from, to := nameIn(sides[0]), nameIn(sides[1])
		if from != "" {
			waiting = append(waiting, from)
		}
		list := map[string]*[]Rename{"rename": &in.Renamed, "replace": &in.Replaced, "move": &in.Moved, "relocate": &in.Moved}[verb]
		if list == nil {
			in.Removed, waiting = append(in.Removed, waiting...), nil
		} else if sides[1] != "" {
			for _, name := range waiting {
				*list = append(*list, Rename{name, to})
			}
			waiting = nil
		}
	}
}

// nameIn is the name that a phrase such as "the old calc function in price.py" is about. A phrase
// with other words, such as "the calc call" or "keep calc", is about something else.
func nameIn(phrase string) string {
	words := strings.Fields(phraseEnd.Split(phrase, 2)[0])
	for len(words) > 1 && (article.MatchString(words[0]) || kindWord.MatchString(words[0]) || strings.HasSuffix(words[0], "'s")) {
		if words[0] == "A" && kindWord.MatchString(words[1]) {
			break // "the A type"
		}
		words = words[1:]
	}
	if len(words) > 1 && kindWord.MatchString(words[len(words)-1]) {
		words = words[:len(words)-1]
	}
	if len(words) == 2 && (words[0] == "test" || words[0] == "legacy") && sourceFile.MatchString(words[1]) {
		words = words[1:]
	}
	if len(words) != 1 || words[0] == "test" || words[0] == "tests" { // "its test" names no code
		return ""
	}
	if name := strings.Trim(words[0], "':"); plainName.MatchString(name) {
		return name
	}
	return ""
}

// identifier is what code calls the file or definition.
func identifier(name string) string {
	if sourceFile.MatchString(name) {
		stem, _, _ := strings.Cut(path.Base(name), ".")
		return stem
	}
	return name[strings.LastIndexByte(name, '.')+1:]
}

// NewName is what a definition, such as calc or Cart.total, is to be called, or "".
func (in Intent) NewName(definition string) string {
	for _, r := range slices.Concat(in.Renamed, in.Replaced) {
		if means(r.From, definition) && !sourceFile.MatchString(r.To) && r.To != "" {
			return identifier(r.To)
		}
	}
	return ""
}

// Retitled is the name or title of a test, such as test_calc, once it follows the renames.
func (in Intent) Retitled(title string) string {
	for _, r := range in.renames() {
		title = renameWithin(title, r)
	}
	return title
}

// Drops reports whether a definition is to leave the file, or to lose its name.
func (in Intent) Drops(file, definition string) bool {
	named := func(name string) bool { return definition != "" && means(name, definition) }
	if slices.ContainsFunc(in.Moved, func(r Rename) bool {
		return named(r.From) && (identifier(r.To) == identifier("/"+file) || strings.HasPrefix(definition, r.To+"."))
	}) {
		return false // it has arrived
	}
	return slices.ContainsFunc(in.Removed, named) ||
		slices.ContainsFunc(slices.Concat(in.Renamed, in.Moved, in.Replaced), func(r Rename) bool { return named(r.From) })
}

// means matches total to Cart.total, and price.calc to calc, but not Order.total to Cart.total.
func means(name, definition string) bool {
	return !sourceFile.MatchString(name) && (strings.HasSuffix("."+definition, "."+name) || strings.HasSuffix(name, "."+definition))
}

// renames are the identifiers that change. A file that moves may change its module's name.
func (in Intent) renames() []Rename {
	var all []Rename
	files := slices.DeleteFunc(slices.Clone(in.Moved), func(r Rename) bool { return !sourceFile.MatchString(r.From) || path.Ext(r.To) == "" })
	for _, r := range slices.Concat(in.Renamed, files) {
		if r = (Rename{identifier(r.From), identifier(r.To)}); r.From != "" && r.To != "" && r.From != r.To {
			all = append(all, r)
		}
	}
	return all
}

// renameWithin renames a word of a title such as "calc sums", test_calc or TestCalc.
func renameWithin(title string, r Rename) string {
	capital := func(s string) string { return strings.ToUpper(s[:1]) + s[1:] }
	snake := func(s string) string { return strings.ToLower(hump.ReplaceAllString(s, "${1}_$2")) }
	camel := func(s string) string {
		return capital(underscore.ReplaceAllStringFunc(s, func(m string) string { return strings.ToUpper(m[1:]) }))
	}
	for _, style := range []func(string) string{strings.Clone, camel, snake} {
		from, to := style(r.From), style(r.To)
		lead := `(^|[^a-zA-Z0-9])`
		if from == capital(from) {
			lead = `(^|[^A-Z])`
		}
		// A new name that holds the old one, as calc_total does, is not renamed again.
		if !strings.Contains(to, from) || !strings.Contains(title, to) {
			title = regexp.MustCompile(lead+regexp.QuoteMeta(from)+`([^a-z0-9]|$)`).ReplaceAllString(title, "${1}"+strings.ReplaceAll(to, "$", "$$")+"${2}")
		}
	}
	return title
}

var (
	hump       = lazy.MustCompile(`([a-z0-9])([A-Z])`)
	underscore = lazy.MustCompile(`_[a-z]`)
	fenced     = lazy.MustCompile("(?s)```.*?(```|$)")
	negation   = lazy.MustCompile(`(?i)\b(not|never|without|no|avoid|cannot|instead of|rather than|stop)\b|n['’]t\b`)
)
