package view

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/internal/text"
)

// This file answers READ.

var lineRange = lazy.MustCompile(`^(?:lines? )?L?(\d+)(?:\s*[-–:,]\s*L?(\d+))?$`)

// read takes "path", "path name" or "path 120-180", and also a colon in place of the space, or a name alone.
func (r *Reader) read(target string, tokens, room int) (shown, summary string) {
	spelled, part := target, ""
	if _, exists := r.Tree.Stat(target); !exists {
		if at := strings.IndexAny(target, " :#"); at >= 0 {
			spelled, part = target[:at], strings.Trim(target[at:], " :#")
		}
		if at := strings.LastIndexByte(target, ' '); at >= 0 && r.Existing(target[:at]) != "" { // a path with spaces
			spelled, part = target[:at], target[at+1:]
		}
	}
	file := ""
	if !strings.HasPrefix(path.Clean(spelled), "../") && !path.IsAbs(spelled) {
		file = r.Existing(spelled)
	}
	f := r.open(file)
	switch {
	case file == "":
		return r.readMissing(spelled, tokens, room)
	case f == nil:
		return r.notText(file), "not text"
	case part == "":
		return r.readFile(f, tokens)
	case lineRange.MatchString(part):
		m := lineRange.FindStringSubmatch(part)
		from, _ := strconv.Atoi(m[1]) // a number that is too large is past the end
		to, _ := strconv.Atoi(cmp.Or(m[2], strconv.Itoa(from+2*contextLines)))
		return r.readLines(f, span{max(from, 1) - 1, to}, min(2*tokens, room))
	}
	return r.readName(f, strings.TrimSuffix(part[strings.LastIndexByte(part, ' ')+1:], "()"), tokens, room)
}

func (r *Reader) notText(file string) string {
	if entry, _ := r.Tree.Stat(file); entry.Mode == repofs.Symlink {
		target, _ := r.Tree.Read(file) // the entry was just found
		return file + " is a link to " + text.Line(string(target), 200) + ", and links are not followed."
	}
	return file + " is not a text file, or is too large to show."
}

// readMissing answers for what is no file: it may be a folder or a definition.
func (r *Reader) readMissing(spelled string, tokens, room int) (shown, summary string) {
	if shown, summary = r.list(spelled, tokens/3); summary != "nothing" && !strings.Contains(spelled, "..") && !path.IsAbs(spelled) {
		return shown, summary
	}
	if qualified.FindString(spelled) == spelled {
		if homes := r.Homes(Query{Names: []string{spelled}}, nil); len(homes) > 0 {
			return r.readName(r.open(homes[0]), spelled, tokens, room)
		}
	}
	entries, _ := r.Tree.Files() // as in Index.candidates
	paths := make([]string, len(entries))
	for i, entry := range entries {
		paths[i] = entry.Path
	}
	return "The repository has no such file." + suggest(spelled, paths), "no such file"
}

const (
	shownAbove  = "It is shown above, and has not changed since."
	shownBefore = "shown before"
)

func (r *Reader) readFile(f *file, tokens int) (shown, summary string) {
	if r.SawWhole(f.path) && strings.Contains(r.seen, f.text(span{0, len(f.lines)})) {
		return shownAbove, shownBefore
	}
	if shown = r.Whole(f.path, tokens); shown != "" {
		return shown, text.Count(len(f.lines), "line")
	}
	if len(f.defs) == 0 {
		return r.readLines(f, span{0, len(f.lines)}, tokens/2)
	}
	return fmt.Sprintf("%s has %d lines, too many to show. READ a name or lines of it:\n%s", f.path, len(f.lines), f.outline(span{0, len(f.lines)}, tokens/2)), "its outline"
}

// outline lists the definitions within a span: by their signatures if those fit, and else by name.
func (f *file) outline(within span, tokens int) string {
	var long, short []string
	for _, def := range f.defs {
		if within.holds(def.from) && (def.function || len(def.heads) == 0) {
			long = append(long, fmt.Sprintf("%d-%d %s", def.from+1, def.to, strings.TrimRight(f.lines[def.signature.from], " {")))
			short = append(short, fmt.Sprintf("%d %s", def.from+1, def.name))
		}
	}
	if outline := strings.Join(long, "\n"); text.Tokens(outline) <= tokens {
		return outline
	}
	return fitList(short, ", ", tokens)
}

func (r *Reader) readLines(f *file, lines span, tokens int) (shown, summary string) {
	lines.to = min(lines.to, len(f.lines))
	if lines.from < 0 || lines.from >= lines.to {
		return fmt.Sprintf("%s has %s.", f.path, text.Count(len(f.lines), "line")), "no such lines"
	}
	s, end := f.none(), lines.from
	for end < lines.to && s.add(tokens, span{end, end + 1}) {
		end++
	}
	shown = r.show(f, s, tokens+labelTokens)
	if end == lines.from {
		return fmt.Sprintf("Line %d is too long to show. FIND shows a part of it.", end+1), "no room"
	} else if end < lines.to {
		shown += fmt.Sprintf("The rest did not fit: READ %s %d-%d", f.path, end+1, lines.to)
	}
	return shown, fmt.Sprintf("lines %d-%d", lines.from+1, end)
}

func (r *Reader) readName(f *file, name string, tokens, room int) (shown, summary string) {
	defs := f.named(name)
	if len(defs) == 0 {
		defs = f.named(lastPart(name))
	}
	if len(defs) == 0 {
		var names []string
		for _, def := range f.defs {
			names = append(names, def.name)
		}
		shown = f.path + " has no definition of that name." + suggest(name, names)
		if homes := r.Homes(Query{Names: []string{name}}, nil); len(homes) > 0 {
			shown += " It is in " + homes[0] + "."
		} else if hits := hitsIn(f.text(span{0, len(f.lines)}), name, false, false); name != "" && len(hits) > 0 {
			shown += "\n" + r.listMatches([]match{{f.path, hits}}, false, tokens/3)
		}
		return shown, "no such name"
	}
	first, s := defs[0], f.none()
	switch {
	case !slices.ContainsFunc(defs, func(def piece) bool { return !strings.Contains(r.seen, f.text(def.span)) }):
		return shownAbove, shownBefore
	case first.function && s.addWhole(room-labelTokens, first) || s.addWhole(tokens, first):
	case first.function || f.outline(span{first.signature.to, first.to}, tokens) == "":
		shown, summary = r.readLines(f, first.span, min(tokens, room/2))
		return "It is too long to show whole: read it by lines, and edit it by search and replace.\n" + shown, summary
	default:
		return first.name + " is too long to show. READ one of its parts:\n" + f.outline(first.span, tokens/2), "its outline"
	}
	for _, def := range defs[1:] {
		if !s.addWhole(tokens, def) {
			s.addSignature(room-labelTokens, def)
		}
	}
	return r.show(f, s, room), fmt.Sprintf("lines %d-%d", first.from+1, first.to)
}
