package edit

import (
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/pipeline/internal/lang/source"
)

// withoutProse cuts the explanation that follows code whose fence was never closed, or never opened.
func withoutProse(c *code) *code {
	at, depth := 0, 0
	lastCode := 0
	for line := range strings.Lines(c.Text) {
		if at += len(line); indentOf(line) == "" && startsCode(strings.TrimSuffix(line, "\n")) {
			lastCode = at
		}
	}
	for _, it := range c.items { // "Status Put(int key) {" reads like a sentence
		if it.Name != "" && strings.ContainsAny(c.Mask[it.End-1:it.End], ";}") {
			lastCode = max(lastCode, it.End)
		}
	}
	at = 0
	for line := range strings.Lines(c.Mask) {
		if at > 0 && at >= lastCode && depth == 0 && sentence.MatchString(strings.TrimSuffix(line, "\n")) {
			if c.Language.Sound != nil && c.Sound() {
				break
			}
			return parseCode(c.Path, join(trimEnd(lines(c.Text[:at]))))
		}
		at, depth = at+len(line), depth+opened(line)
	}
	return c
}

// opened counts the brackets that masked code leaves open.
func opened(mask string) int {
	n := 0
	for _, pair := range []string{"()", "[]", "{}"} {
		n += strings.Count(mask, pair[:1]) - strings.Count(mask, pair[1:])
	}
	return n
}

var (
	exampleComment = lazy.MustCompile(`(?im)^\s*(?:#|//)\s*(?:example|usage|test|sample|demo)`)
	printing       = lazy.MustCompile(`\b(?:print|pprint|console\.\w+|fmt\.Print\w*|println!?|printf|WriteLine)\(|\b(?:assert|puts)\b`)
	literalCall    = lazy.MustCompile(`^([\w.]+)\([\[({\d"-]`)
)

// withoutExamples cuts the calls that models add after a changed definition to show it at work.
// Statements stay where the block is plainly the whole file.
func withoutExamples(old, reply *code) *code {
	first := len(reply.items)
	for first > 0 && mayBeExample(old, reply, reply.items[first-1]) {
		first--
	}
	// The definitions may need variables that come after them.
	for first > 0 && first < len(reply.items) && reply.items[first].IsVariable() && uses(reply.Mask[:reply.items[first].Start], reply.items[first].Name) {
		first++
	}
	if first == 0 || first == len(reply.items) {
		return reply
	}
	cut := reply.items[first-1].End
	rest := parseCode(reply.Path, reply.Text[:cut]+"\n")
	comment := strings.TrimSpace(exampleComment.FindString(reply.Text[cut:]))
	marked := comment != "" && !strings.Contains(old.Text, comment)
	shows := printing.MatchString(reply.Mask[cut:]) || slices.ContainsFunc(reply.items[first:], func(it *item) bool {
		call := literalCall.FindStringSubmatch(it.masked())
		return call != nil && reply.has(call[1])
	})
	script := slices.ContainsFunc(old.items, func(it *item) bool {
		return it.isLoose() && (printing.MatchString(it.masked()) || literalCall.MatchString(it.masked()))
	})
	complete, repeats := hasAll(old, reply), newCover(old, rest).trusted
	meant := complete && (script || !marked && (repeats || !old.Sound())) || script && repeats && !marked
	if !rest.defines() || !marked && !shows || meant && old.Language.Runs {
		return reply
	}
	return rest
}

func mayBeExample(old, reply *code, it *item) bool {
	switch {
	case old.repeats(it):
		return false
	case it.key == source.MainBlock: // a demonstration must not replace the program's real entry
		i := slices.IndexFunc(old.items, func(o *item) bool { return o.key == source.MainBlock })
		return i >= 0 && !hasAll(old, reply) && printing.MatchString(it.masked()) && !printing.MatchString(old.items[i].masked())
	case it.IsVariable():
		return !old.has(it.Name) && it.Name != strings.ToUpper(it.Name) && it.Export == "" && old.Language.Runs
	}
	return it.isLoose() && len(it.children) == 0 && it.masked()[0] != source.InDirective
}

// hasAll reports whether a block has every definition of a file, but perhaps for its main block and its exports.
func hasAll(old, reply *code) bool {
	return newCover(old, reply).missing(filter(old.items, func(it *item) bool { return !it.Last }), reply.items) == nil
}
