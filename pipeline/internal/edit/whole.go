package edit

import (
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
)

// isWhole reports whether a block can replace a file without losing any of it.
func isWhole(old, reply *code) bool {
	if len(reply.items) == 0 || reply.items[0].indent() != "" || len(omitted(old, reply)) > 0 || slices.ContainsFunc(reply.items, item.isOrphan) {
		return false
	}
	if !slices.ContainsFunc(reply.items, item.isLoose) && lacksImports(old, reply) {
		return false
	}
	if old.language == lang.Go {
		return reply.items[0].Kind == lang.Package
	}
	if slices.ContainsFunc(old.items, item.isLoose) && !slices.ContainsFunc(reply.items, item.isLoose) {
		return false
	}
	if !repeatsDefinition(old, reply) && slices.ContainsFunc(old.items, func(it item) bool { return undresses(reply, it) }) {
		return false
	}
	substance := func(it item) bool { return !it.isPreamble() }
	return slices.ContainsFunc(reply.items, substance) || !slices.ContainsFunc(old.items, substance) && len(reply.imports()) >= len(old.imports())
}

// undresses reports whether a block has a definition without its export, comment, decorators or bases,
// as one sent by itself would be.
func undresses(reply *code, old item) bool {
	i := slices.IndexFunc(reply.items, func(it item) bool { return old.Name != "" && it.key() == old.key() })
	if i < 0 {
		return false
	}
	it := reply.items[i]
	plainer := old.Head > old.Code && it.Head == it.Code || it.isBareClass() && !old.isBareClass()
	return lostExport(old, it) != "" || old.hasComment() && !it.hasComment() || plainer && len(reply.imports()) == 0
}

// lacksImports reports whether a block relies on the file's imports.
func lacksImports(old, reply *code) bool {
	given := reply.imports()
	if len(given) == 0 && len(old.imports()) > 0 && old.language != lang.Go && !repeatsDefinition(old, reply) {
		return true
	}
	completed := parseCode(old.path, withEnds(old, reply))
	return slices.ContainsFunc(old.imports(), func(i imported) bool { return !i.replacedIn(completed, given) && i.neededBy(completed) })
}

func (it item) hasComment() bool { return !blank(it.in.text[it.Start:it.Code]) }

// omitted lists the definitions of a file that a block lacks.
func omitted(old, reply *code) []item {
	given := map[string]int{}
	for _, it := range reply.all() {
		given[it.key()]++
	}
	// A script's working variables come and go with its statements.
	script := slices.ContainsFunc(old.items, item.isLoose) && slices.ContainsFunc(reply.items, item.isLoose) && old.language != lang.Go
	return slices.DeleteFunc(slices.Clone(old.all()), func(it item) bool {
		key := it.key()
		if given[key] > 0 && repeatable(it) {
			given[key]--
			return true
		}
		working := script && it.isVariable() && it.Kind != lang.Field && it.Name != strings.ToUpper(it.Name) &&
			!strings.HasPrefix(it.Name, "__") && !strings.Contains(it.Signature, "export") && !uses(reply.mask, it.Name)
		return given[key] > 0 || key == "" || it.Kind == lang.Docstring || key == mainGuard || key == exportList || working
	})
}

// repeatsDefinition reports whether a block has a definition unchanged, as only a whole file would.
func repeatsDefinition(old, reply *code) bool {
	return slices.ContainsFunc(reply.all(), func(it item) bool { return it.Name != "" && slices.ContainsFunc(old.all(), it.sameCode) })
}

// whole is the block as the new file, with what models leave out of one put back: the header, the
// docstring, imports that are still needed, the main block and the list of exports.
func whole(old, reply *code) (string, error) {
	if !old.defines() {
		if err := checkShrinkage(old.text, reply.text); err != nil {
			return "", err
		}
	}
	for _, it := range old.items {
		if given := filter(reply.items, func(r item) bool { return r.key() == it.key() }); len(given) == 1 && it.key() != "" {
			if err := checkNested(it, given[0]); err != nil {
				return "", err
			}
		}
	}
	text := restored(old, reply, len(reply.imports()) == 0)
	if squeeze(text) == squeeze(old.text) { // then the point was to drop an import
		text = restored(old, reply, false)
	}
	return text, nil
}

func restored(old, reply *code, allImports bool) string {
	c := parseCode(old.path, withEnds(old, reply))
	given := c.imports()
	return header(old, reply) + addImports(c, slices.DeleteFunc(old.imports(), func(i imported) bool {
		return i.replacedIn(c, given) || !allImports && !i.neededBy(c)
	}))
}

// withEnds is the block with the file's docstring before it, and its main block and exports after it.
func withEnds(old, reply *code) string {
	text := reply.text
	for _, it := range old.items {
		given := slices.ContainsFunc(reply.items, func(r item) bool { return r.key() == it.key() && r.Kind == it.Kind })
		switch {
		case given:
		case it.Kind == lang.Docstring && it.Code == old.items[0].Code:
			at := headerEnd(reply)
			text = text[:at] + old.text[it.Start:it.End] + old.gapAfter(it) + text[at:]
		case it.key() == mainGuard && !slices.ContainsFunc(reply.items, item.isLoose) || it.key() == exportList && !strings.Contains(reply.mask, "export"):
			text = strings.TrimRight(text, "\n") + old.gapBefore(it) + old.text[it.Start:it.End] + "\n"
		}
	}
	return text
}

// headerEnd is where the comments at the top of a file end.
func headerEnd(c *code) int {
	if len(c.items) == 0 {
		return len(c.text)
	}
	return c.items[0].Start
}

// header is the file's shebang, licence and build tags, if the block has none of its own.
func header(old, reply *code) string {
	own, given := old.text[:headerEnd(old)], reply.text[:headerEnd(reply)]
	switch {
	case blank(own) || len(old.items) == 0 && !fileNotice.MatchString(own):
	case blank(given) && !strings.Contains(reply.text, strings.TrimSpace(own)):
		return own
	case strings.HasPrefix(own, "#!") && !strings.HasPrefix(given, "#!"):
		return firstOf(lines(own)) + "\n"
	default: // the block may have kept only the last paragraph, such as Go's package comment
		if i := strings.LastIndex(strings.TrimRight(own, "\n"), "\n\n"); i > 0 && fileNotice.MatchString(own[:i]) && !fileNotice.MatchString(given) {
			return own[:i+2]
		}
	}
	return ""
}

var fileNotice = lazy.MustCompile(`(?i)^#!|copyright|licen[sc]e|go:build|coding[:=]`)

// mend rebuilds a file with a syntax error from a block, and keeps the sound definitions that the
// block lacks. A broken one is dropped only if the block is all the rest of the file.
func (w *workspace) mend(old, reply *code) (string, bool) {
	if old.sound() || !reply.sound() || len(reply.items) == 0 || reply.items[0].indent() != "" {
		return "", false
	}
	missing := omitted(old, reply)
	var kept []string
	dropped := 0
	for _, it := range old.items {
		sound := parseCode(old.path, it.source()+"\n").sound() && it.indent() == ""
		lacks := slices.ContainsFunc(missing, func(m item) bool { return m.Start >= it.Start && m.End <= it.End })
		given := slices.ContainsFunc(reply.items, func(r item) bool { return r.key() == it.key() && it.key() != "" })
		switch {
		case lacks && given && it.Kind == lang.Class, lacks && !given && !sound && uses(reply.mask, it.shortName()):
			return "", false // methods, or a definition that is still needed, would be lost
		case given:
		case lacks && !sound:
			dropped++
		case lacks, sound && it.isLoose() && old.language != lang.Go && !slices.ContainsFunc(reply.items, item.isLoose) && strings.Contains(it.masked(), "("):
			kept = append(kept, old.text[it.Start:it.End])
		}
	}
	hasPackage := reply.items[0].Kind == lang.Package
	if old.language == lang.Go && !hasPackage && old.items[0].Kind == lang.Package || dropped > 0 && len(kept) > 0 {
		return "", false
	}
	base := parseCode(old.path, restored(old, reply, false))
	text, err := w.merge(base, parseCode(old.path, strings.Join(kept, "\n\n")+"\n"))
	return text, err == nil && parseCode(old.path, text).sound()
}
