package view

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/text"
)

// The actions of a Look.
const (
	Read = "READ"
	Find = "FIND"
	Uses = "USES"
	List = "LIST"
)

// Actions lists them all.
var Actions = []string{Read, Find, Uses, List}

// MostLooks is how many look-ups of one reply are answered.
const MostLooks = 8

// Look is one thing that a model asks to see.
type Look struct {
	Action string `json:"action"`
	Target string `json:"target"`
}

func (l Look) String() string { return text.Line(l.Action+" "+l.Target, 200) }

// ParseLook reads a line such as "READ cart.py total", with any list marker or backticks around it.
func ParseLook(line string) (l Look, ok bool) {
	m := lookLine.FindStringSubmatch(strings.TrimSpace(line))
	if m == nil {
		return l, false
	}
	target, closed := strings.CutPrefix(m[3], m[1])
	if !closed {
		target, _, _ = strings.Cut(target, m[1])
	}
	target = strings.TrimSpace(strings.TrimPrefix(target, ":"))
	return Look{m[2], target}, target != "" || m[2] == List
}

var lookLine = lazy.MustCompile("^(?:[-*>] |\\d+[.)] )?(`|\\*\\*|)(READ|FIND|USES|LIST)((?:[: `*].*)?)$")

// Answer answers look-ups within room, and says for the record what each found. A file is shown whole if it fits in
// tokens, and a function if it fits in the room.
func (r *Reader) Answer(looks []Look, tokens, room int) (answer string, found []string) {
	var b strings.Builder
	for i, l := range looks[:min(len(looks), MostLooks)] {
		left := room - text.Tokens(b.String()+l.String()) - (len(looks)-i)*labelTokens
		shown, summary := "There is no room left for this answer.", "no room"
		if left > labelTokens {
			shown, summary = r.answer(l, min(tokens, left), left)
		}
		b.WriteString("> " + l.String() + "\n" + strings.TrimRight(shown, "\n") + "\n\n")
		found = append(found, summary)
	}
	if len(looks) > MostLooks {
		fmt.Fprintf(&b, "Only the first %d look-ups of a reply are answered.\n", MostLooks)
	}
	return b.String(), found
}

// IsNews reports whether the answer to a look-up would show code that the model has not seen.
func (r *Reader) IsNews(l Look, tokens int) bool {
	trial := *r
	_, summary := trial.answer(l, tokens, 4*tokens)
	return summary != shownBefore && (trial.seen != r.seen || !slices.Contains(r.shown, l.Target))
}

// Again answers the look-ups of an earlier conversation, and leaves out those that show no new code.
func (r *Reader) Again(looks []Look, tokens, room int) string {
	var b strings.Builder
	for i, l := range looks {
		left, trial := room-text.Tokens(b.String()+l.String())-labelTokens, *r
		if left < 2*labelTokens || slices.Contains(looks[:i], l) {
			continue
		}
		if shown, _ := trial.answer(l, min(tokens, left), left); trial.seen != r.seen && text.Tokens(shown) <= left {
			b.WriteString(strings.TrimRight(shown, "\n") + "\n")
			*r = trial
		}
	}
	return b.String()
}

func (r *Reader) answer(l Look, tokens, room int) (shown, summary string) {
	target := unquote(strings.TrimSpace(l.Target))
	switch {
	case l.Action == List:
		return r.list(target, tokens/3)
	case target == "":
		return "Say what to look for.", "nothing"
	case l.Action == Find:
		return r.find(target, tokens/3)
	case l.Action == Uses:
		return r.uses(target, tokens/3)
	}
	return r.read(strings.ReplaceAll(target, "`", ""), tokens, room)
}

func unquote(s string) string {
	if len(s) >= 2 && s[0] == s[len(s)-1] && strings.ContainsRune("`\"'", rune(s[0])) {
		return s[1 : len(s)-1]
	}
	return s
}

func (r *Reader) find(sought string, tokens int) (shown, summary string) {
	matches, more := r.search(sought, false)
	if len(matches) == 0 {
		matches, more = r.search(strings.ToLower(sought), false)
	}
	if len(matches) == 0 {
		return "No line holds that text. FIND takes plain text from one line, not a pattern.", "nothing"
	}
	return r.listMatches(matches, more, tokens), "in " + text.Count(len(matches), "file")
}

func (r *Reader) uses(name string, tokens int) (shown, summary string) {
	name = strings.TrimSuffix(name[strings.LastIndexByte(name, ' ')+1:], "()")
	word := cmp.Or(lastPart(name), name)
	matches, more := r.search(word, true)
	if len(matches) == 0 {
		return "Nothing has that name." + suggest(word, r.namesLike(word)), "nothing"
	}
	files, defs := r.definers(word, matches)
	for i, f := range files {
		for _, def := range defs[i][:min(len(defs[i]), mostNamesakes)] {
			shown += fmt.Sprintf("Defined as %s in %s, lines %d-%d\n", def.name, f.path, def.from+1, def.to)
		}
	}
	return shown + r.listMatches(matches, more, tokens-text.Tokens(shown)), "in " + text.Count(len(matches), "file")
}

// namesLike returns identifiers of the tree that share the start or the end of a name that is not there.
func (r *Reader) namesLike(name string) (names []string) {
	half := (len(name) + 1) / 2
	for _, part := range []string{name[:half], name[len(name)-half:]} {
		matches, _ := r.search(strings.ToLower(strings.ToValidUTF8(part, "")), false)
		for _, m := range matches {
			for _, h := range m.hits[:min(len(m.hits), 20)] {
				names = append(names, identifier.FindAllString(h.shown(), -1)...)
			}
		}
	}
	return names
}

func (r *Reader) list(folder string, tokens int) (shown, summary string) {
	prefix := strings.TrimPrefix(path.Clean("/"+folder)+"/", "/")
	entries, _ := r.Tree.Files() // as in Index.candidates
	var names, folders []string
	for _, entry := range entries {
		if rest, inside := strings.CutPrefix(entry.Path, strings.TrimPrefix(prefix, "/")); inside {
			names = append(names, strings.SplitAfter(rest, "/")[0])
		}
		folders = append(folders, path.Dir(entry.Path))
	}
	if names = slices.Compact(names); len(names) == 0 {
		return "There is no such folder." + suggest(folder, folders), "nothing"
	}
	return fitList(names, "\n", tokens), text.Count(len(names), "name")
}
