package edit

import (
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
)

// withoutProse cuts the explanation that follows code whose fence was never closed, or never opened.
func withoutProse(c *code) *code {
	at := 0
	for line := range strings.Lines(c.mask) {
		before := c.mask[:at]
		if at > 0 && sentence.MatchString(strings.TrimSuffix(line, "\n")) && opened(before) == 0 &&
			!slices.ContainsFunc(lines(c.text[at:]), func(l string) bool { return indentOf(l) == "" && codeStart.MatchString(l) }) && !c.sound() {
			return parseCode(c.path, join(trimEnd(lines(c.text[:at]))))
		}
		at += len(line)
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
	for first > 0 && first < len(reply.items) && reply.items[first].isVariable() && uses(reply.mask[:reply.items[first].Start], reply.items[first].Name) {
		first++
	}
	if first == 0 || first == len(reply.items) {
		return reply
	}
	cut := reply.items[first-1].End
	rest := parseCode(reply.path, reply.text[:cut]+"\n")
	comment := strings.TrimSpace(exampleComment.FindString(reply.text[cut:]))
	marked := comment != "" && !strings.Contains(old.text, comment)
	shows := printing.MatchString(reply.mask[cut:]) || slices.ContainsFunc(reply.items[first:], func(it item) bool {
		call := literalCall.FindStringSubmatch(it.masked())
		return call != nil && reply.has(call[1])
	})
	script := slices.ContainsFunc(old.items, func(it item) bool {
		return it.isLoose() && (printing.MatchString(it.masked()) || literalCall.MatchString(it.masked()))
	})
	complete, repeats := len(omitted(old, reply)) == 0, repeatsDefinition(old, rest)
	meant := complete && (script || !marked && (repeats || !old.sound())) || script && repeats && !marked
	if !rest.defines() || !marked && !shows || meant && old.language != lang.Go {
		return reply
	}
	return rest
}

func mayBeExample(old, reply *code, it item) bool {
	switch {
	case slices.ContainsFunc(old.items, it.sameCode) || it.isOrphan():
		return false
	case it.key() == mainGuard: // a demonstration must not replace the program's real entry
		i := slices.IndexFunc(old.items, func(o item) bool { return o.key() == mainGuard })
		return i >= 0 && len(omitted(old, reply)) > 0 && printing.MatchString(it.masked()) && !printing.MatchString(old.items[i].masked())
	case it.isVariable():
		return !old.has(it.Name) && it.Name != strings.ToUpper(it.Name) && !strings.HasPrefix(it.source(), "export") && old.language != lang.Go
	}
	return it.isLoose()
}
