package edit

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/internal/repofs"
)

// Models get a diff's counts and prefixes wrong, and go-gitdiff trusts both, so diffs are read here.

const noFile = "/dev/null"

var (
	hunkHeader = lazy.MustCompile(`^@@(?: *-(\d{1,9})(?:,\d+)?)?(?:[^@]*@@ ?(.*))?`)
	gitHeader  = lazy.MustCompile(`^diff --git ("[^"]+"|\S+) ("[^"]+"|\S+)$`)
	gitDetail  = lazy.MustCompile(`^(index|similarity index|old mode|new mode|new file mode|deleted file mode|rename from|rename to) (.+)`)
)

func startsDiff(lines []string) bool {
	return len(lines) > 0 && (gitHeader.MatchString(lines[0]) || isFileHeader(lines) ||
		len(lines) > 1 && (lines[0] == "@@" || strings.HasPrefix(lines[0], "@@ ")))
}

func isFileHeader(lines []string) bool {
	return len(lines) > 1 && strings.HasPrefix(lines[0], "--- ") && strings.HasPrefix(lines[1], "+++ ")
}

func isChange(line string) bool { return strings.HasPrefix(line, "+") || strings.HasPrefix(line, "-") }

// fileDiff is the part of a diff about one file.
type fileDiff struct {
	from, to string
	renamed  bool
	mode     repofs.Mode
	hunks    []hunk
}

// diff reads the diff that rest starts with. Within a fence every line belongs to it; outside one
// it ends at the prose that follows, which is returned.
func (p *parser) diff(rest []string, name string, fenced bool) ([]string, error) {
	if name == "" {
		name = p.lastPath
	}
	d := &fileDiff{from: name, to: name}
	files := []*fileDiff{d}
	for previous := "@@"; len(rest) > 0; previous, rest = rest[0], rest[1:] {
		line := rest[0]
		_, isFence := parseFence(line)
		switch git := gitHeader.FindStringSubmatch(line); {
		case git != nil:
			d = &fileDiff{from: p.diffPath(git[1]), to: p.diffPath(git[2])}
			files = append(files, d)
		case isFileHeader(rest):
			if len(d.hunks) > 0 || len(files) == 1 {
				d = &fileDiff{}
				files = append(files, d)
			}
			d.from, d.to, rest = p.diffPath(line[4:]), p.diffPath(rest[1][4:]), rest[1:]
		case len(d.hunks) == 0 && gitDetail.MatchString(line):
			if err := d.detail(gitDetail.FindStringSubmatch(line)); err != nil {
				return nil, err
			}
		case !fenced && line != "" && line[0] != ' ' && line[0] != '@' && !isChange(line) && (previous == "" || isFence || commandLine.MatchString(line)):
			return rest, p.addDiffs(files)
		default:
			d.add(line)
		}
	}
	return nil, p.addDiffs(files)
}

func (d *fileDiff) detail(m []string) error {
	switch m[1] {
	case "rename from", "rename to":
		d.renamed = true
	case "deleted file mode":
		d.to = noFile
	case "new mode", "new file mode":
		mode, ok := map[string]repofs.Mode{"100644": repofs.Regular, "100755": repofs.Executable}[strings.TrimSpace(m[2])]
		if !ok {
			return errors.New("a diff cannot make links or submodules: write plain files only")
		}
		// Models write "new file mode 100644" by habit, even above a shebang.
		if m[1] == "new mode" || mode == repofs.Executable {
			d.mode = mode
		}
		if m[1] == "new file mode" {
			d.from = noFile
		}
	}
	return nil
}

func (d *fileDiff) add(line string) {
	if m := hunkHeader.FindStringSubmatch(line); m != nil {
		h := hunk{line: -1, within: []string{strings.TrimSpace(m[2])}}
		if m[1] != "" {
			h.line, _ = strconv.Atoi(m[1]) // at most nine digits
		}
		d.hunks = append(d.hunks, h)
		return
	}
	if strings.HasPrefix(line, `\ `) || len(d.hunks) == 0 && blank(line) {
		return
	}
	if len(d.hunks) == 0 {
		d.hunks = []hunk{{line: -1}}
	}
	if !isChange(line) && !strings.HasPrefix(line, " ") {
		line = " " + line
	}
	h := &d.hunks[len(d.hunks)-1]
	h.lines = append(h.lines, line)
}

// diffPath reads a name in a header, without Git's "a/" or "b/" unless the repository has such a file.
func (p *parser) diffPath(name string) string {
	name, _, _ = strings.Cut(strings.TrimSpace(name), "\t")
	if unquoted, err := strconv.Unquote(name); err == nil {
		name = unquoted
	}
	if rest := name[min(2, len(name)):]; strings.HasPrefix(name, "a/") || strings.HasPrefix(name, "b/") {
		if !p.exists(name) || p.exists(rest) {
			name = rest
		}
	}
	return tidyPath(name)
}

func (p *parser) addDiffs(files []*fileDiff) error {
	for _, d := range files {
		if (d.from == "" || d.to == "") && d.from != d.to || d.from == noFile && d.to == noFile {
			return errors.New("a diff's header lacks a path: name the file after both --- and +++")
		}
		hunks := slices.DeleteFunc(d.hunks, func(h hunk) bool { return !slices.ContainsFunc(h.lines, isChange) })
		if d.to == noFile {
			p.ops = append(p.ops, op{form: formDelete, label: label{path: d.from}})
			continue
		}
		if d.renamed && d.from != noFile && d.from != "" {
			p.ops = append(p.ops, op{form: formRename, label: label{path: d.from}, to: d.to})
		} else if d.from != d.to && p.exists(d.from) && !p.exists(d.to) { // "x.py" against "x.py.new"
			d.to = d.from
		}
		if d.from == noFile {
			var body []string
			for _, h := range hunks {
				body = append(body, h.side('-')...)
			}
			p.ops = append(p.ops, op{form: formWhole, label: label{path: d.to}, body: join(body), mode: d.mode})
		} else if len(hunks) > 0 || d.mode != 0 {
			p.ops = append(p.ops, op{form: formDiff, label: label{path: d.to}, hunks: hunks, mode: d.mode})
			p.lastPath = d.to
		}
	}
	return nil
}
