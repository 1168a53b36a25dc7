package edit

import (
	"regexp"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/pipeline/internal/defs"
)

// isWhole reports whether a block can replace a file without losing any of it.
func isWhole(old, reply *code) bool {
	if len(reply.items) == 0 || reply.items[0].indent() != "" || len(omitted(old, reply)) > 0 || slices.ContainsFunc(reply.items, item.isOrphan) {
		return false
	}
	if old.language == defs.Go {
		return reply.items[0].Kind == defs.Package
	}
	if slices.ContainsFunc(old.items, item.isLoose) && !slices.ContainsFunc(reply.items, item.isLoose) {
		return false
	}
	// A block that drops the export, comment or decorators of a definition is just that definition.
	for _, it := range old.items {
		i := slices.IndexFunc(reply.items, func(r item) bool { return it.Name != "" && r.key() == it.key() })
		if i >= 0 && !repeatsDefinition(old, reply) && (lostExport(it, reply.items[i]) != "" || it.hasComment() && !reply.items[i].hasComment() ||
			it.Head > it.Code && reply.items[i].Head == reply.items[i].Code && len(reply.imports()) == 0) {
			return false
		}
	}
	return slices.ContainsFunc(reply.items, func(it item) bool { return !it.isPreamble() }) || !slices.ContainsFunc(old.items, func(it item) bool { return !it.isPreamble() }) &&
		len(reply.imports()) >= len(old.imports())
}

func (it item) hasComment() bool { return !blank(it.in.text[it.Start:it.Code]) }

// omitted lists the definitions of a file that a block lacks.
func omitted(old, reply *code) []item {
	given := map[string]int{}
	for _, it := range reply.all() {
		given[it.key()]++
	}
	// A script's working variables come and go with its statements.
	script := slices.ContainsFunc(old.items, item.isLoose) && slices.ContainsFunc(reply.items, item.isLoose) && old.language != defs.Go
	return slices.DeleteFunc(old.all(), func(it item) bool {
		key := it.key()
		if given[key] > 0 && repeatable(it) {
			given[key]--
			return true
		}
		working := script && it.isVariable() && it.Kind != defs.Field && it.Name != strings.ToUpper(it.Name) &&
			!strings.HasPrefix(it.Name, "__") && !strings.Contains(it.Signature, "export") && !uses(reply.mask, it.Name)
		return given[key] > 0 || key == "" || it.Kind == defs.Docstring || key == mainGuard || key == exportList || working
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
		if i := slices.IndexFunc(reply.items, func(r item) bool { return r.key() == it.key() }); i >= 0 && it.key() != "" {
			if err := checkNested(it, reply.items[i]); err != nil {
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
	text := addImports(reply, slices.DeleteFunc(old.imports(), func(i imported) bool {
		rebound := slices.ContainsFunc(reply.imports(), func(r imported) bool { return r.binding == i.binding }) || reply.has(i.binding)
		return rebound || !allImports && !i.neededBy(reply)
	}))
	for _, it := range old.items {
		given := slices.ContainsFunc(reply.items, func(r item) bool { return r.key() == it.key() && r.Kind == it.Kind })
		switch {
		case given:
		case it.Kind == defs.Docstring:
			at := headerEnd(parseCode(old.path, text))
			text = text[:at] + old.text[it.Start:it.End] + old.gapAfter(it) + text[at:]
		case it.key() == mainGuard && !slices.ContainsFunc(reply.items, item.isLoose) || it.key() == exportList && !strings.Contains(reply.mask, "export"):
			text = strings.TrimRight(text, "\n") + old.gapBefore(it) + old.text[it.Start:it.End] + "\n"
		}
	}
	return header(old, reply) + text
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

var fileNotice = regexp.MustCompile(`(?i)^#!|copyright|licen[sc]e|go:build|coding[:=]`)

// mend rebuilds a file with a syntax error from a block that is all of it but for some sound
// definitions. Those are kept; only the pieces that cannot be parsed are dropped.
func (w *workspace) mend(old, reply *code) (string, bool) {
	if old.sound() || !reply.sound() || len(reply.items) == 0 || reply.items[0].indent() != "" {
		return "", false
	}
	missing := omitted(old, reply)
	var kept []string
	shared, dropped := 0, 0
	for _, it := range old.items {
		sound := parseCode(old.path, it.source()+"\n").sound() && it.indent() == ""
		lacks := slices.ContainsFunc(missing, func(m item) bool { return m.Start >= it.Start && m.End <= it.End })
		given := slices.ContainsFunc(reply.items, func(r item) bool { return r.key() == it.key() && it.key() != "" })
		switch {
		case given && lacks && it.Kind == defs.Class: // its other methods would be lost
			return "", false
		case given:
			shared++
		case lacks && !sound:
			dropped++
		case lacks, sound && it.isLoose() && old.language != defs.Go && !slices.ContainsFunc(reply.items, item.isLoose) && strings.Contains(it.masked(), "("):
			kept = append(kept, old.text[it.Start:it.End])
		}
	}
	hasPackage := reply.items[0].Kind == defs.Package
	if old.language == defs.Go && !hasPackage && old.items[0].Kind == defs.Package || dropped > 0 && len(kept) > max(shared, 0) {
		return "", false
	}
	base := parseCode(old.path, restored(old, reply, false))
	text, err := w.merge(base, parseCode(old.path, strings.Join(kept, "\n\n")+"\n"))
	return text, err == nil && parseCode(old.path, text).sound()
}
