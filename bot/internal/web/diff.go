package web

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
)

// A browser slows down on more than these.
const (
	linesPerFile = 2000
	linesPerDiff = 10_000
	bytesPerLine = 2000
)

type diffFile struct {
	Path           string
	Added, Removed int
	Lines          []diffLine
	LeftOut        int
}

// diffLine has no number on the side that lacks it, nor where a shortened diff does not tell.
type diffLine struct {
	Kind, Text string
	Old, New   int
}

var (
	hunkHeader = regexp.MustCompile(`^@@ -(\d+)\S* \+(\d+)`)
	needless   = regexp.MustCompile(`^(index |--- |\+\+\+ |new file mode 100644)`)
)

// parseDiff reads a unified diff. A record's may lack its middle, which a strict parser would refuse.
func parseDiff(patch string) (files []*diffFile) {
	var file *diffFile
	var next diffLine // the numbers of the line to come
	inHunks, shown := false, 0
	at := 0
	for text := range strings.Lines(patch) {
		rest := patch[at:]
		at += len(text)
		text = strings.TrimSuffix(text, "\n")
		if strings.HasPrefix(text, "diff --git ") {
			file, inHunks = &diffFile{Path: pathIn(rest)}, false
			files = append(files, file)
			continue
		}
		if file == nil {
			file = &diffFile{}
			files = append(files, file)
		}
		if inHunks = inHunks || strings.HasPrefix(text, "@@"); !inHunks && needless.MatchString(text) {
			continue
		}
		line := file.read(text, &next)
		if len(file.Lines) == linesPerFile || shown == linesPerDiff {
			file.LeftOut++
			continue
		}
		if len(line.Text) > bytesPerLine {
			line.Text = strings.ToValidUTF8(line.Text[:bytesPerLine], "") + " [" + strconv.Itoa(len(line.Text)-bytesPerLine) + " bytes left out]"
		}
		file.Lines, shown = append(file.Lines, line), shown+1
	}
	return files
}

func (f *diffFile) read(text string, next *diffLine) diffLine {
	take := func(number *int) (was int) {
		if was = *number; was > 0 {
			*number++
		}
		return was
	}
	switch mark := text[:min(len(text), 1)]; mark {
	case "+":
		f.Added++
		return diffLine{Kind: "added", Text: text[1:], New: take(&next.New)}
	case "-":
		f.Removed++
		return diffLine{Kind: "removed", Text: text[1:], Old: take(&next.Old)}
	case " ":
		return diffLine{Kind: "kept", Text: text[1:], Old: take(&next.Old), New: take(&next.New)}
	case `\`: // no newline at the end of the file
	default:
		*next = diffLine{}
		if numbers := hunkHeader.FindStringSubmatch(text); numbers != nil {
			next.Old, _ = strconv.Atoi(numbers[1])
			next.New, _ = strconv.Atoi(numbers[2])
		}
	}
	return diffLine{Kind: "note", Text: text}
}

var headerEnd = regexp.MustCompile(`\n(@@|diff --git |Binary files |GIT binary)`)

// pathIn reads the header that a patch starts with. Its first line alone is ambiguous where a path has spaces.
func pathIn(patch string) string {
	if end := headerEnd.FindStringIndex(patch); end != nil {
		patch = patch[:end[0]+1]
	}
	files, _, err := gitdiff.Parse(strings.NewReader(patch))
	if err != nil || len(files) == 0 {
		line, _, _ := strings.Cut(patch, "\n")
		return strings.TrimPrefix(line, "diff --git ")
	}
	return cmp.Or(files[0].NewName, files[0].OldName)
}
