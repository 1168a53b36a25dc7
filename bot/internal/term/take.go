package term

import (
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"

	"github.com/pullwright/pullwright/bot/internal/commands"
	"github.com/pullwright/pullwright/bot/internal/nextstep"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/text"
)

// Patch prints a diff: byte for byte into a file or a pipe, and on a terminal with colours and nothing that steers it.
func Patch(out *os.File, patch string) error {
	if !isTerminal(out) {
		_, err := io.WriteString(out, patch)
		return err
	}
	var shown strings.Builder
	paint, inHunk := paletteFor(out), false
	for line := range strings.Lines(patch) {
		line = spellControls(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"))
		inHunk = strings.HasPrefix(line, "@@") || inHunk && !strings.HasPrefix(line, "diff ")
		switch {
		case !inHunk:
			line = aroundTabs(paint.bold, line)
		case strings.HasPrefix(line, "@@"):
			line = paint.dim(line)
		case strings.HasPrefix(line, "+"):
			line = aroundTabs(paint.good, line)
		case strings.HasPrefix(line, "-"):
			line = aroundTabs(paint.bad, line)
		}
		shown.WriteString(line + "\n")
	}
	_, err := io.WriteString(out, shown.String())
	return err
}

// aroundTabs keeps a line's tabs, which a style would turn into spaces.
func aroundTabs(colour func(...string) string, line string) string {
	parts := strings.Split(line, "\t")
	for i, part := range parts {
		if part != "" {
			parts[i] = colour(part)
		}
	}
	return strings.Join(parts, "\t")
}

// spellControls writes out what text.Clean would drop, since a reviewer has to see that it is in the code.
func spellControls(line string) string {
	var spelled strings.Builder
	for _, r := range line {
		if r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			fmt.Fprintf(&spelled, "<%U>", r)
		} else {
			spelled.WriteRune(r)
		}
	}
	return spelled.String()
}

// Applied lists the files that were written.
func Applied(out *os.File, a *commands.Applied) {
	if len(a.Applied) == 0 {
		fmt.Fprintf(out, "Your files already have the change of run %s.\n", a.RunID)
		return
	}
	for _, file := range a.Applied {
		fmt.Fprintf(out, "  %-9s %s\n", file.Action, text.Line(file.Path, 300))
	}
	fmt.Fprintf(out, "%s run %s to %s. Nothing is staged or committed.\n", paletteFor(out).good("Applied"), a.RunID, text.Count(len(a.Applied), "file"))
}

// Conflicts names the files that kept a run from being applied, and the ways on.
func Conflicts(a *commands.Applied, repo string) string {
	lines := []string{fmt.Sprintf("run %s conflicts with %s, so no file was changed:", a.RunID, text.Count(len(a.Conflicts), "file"))}
	for _, conflict := range a.Conflicts {
		lines = append(lines, fmt.Sprintf("  %s: %s", text.Line(conflict.Path, 300), text.Line(conflict.Reason, 400)))
	}
	git, _ := nextstep.Elsewhere(repo)
	merge := git + " merge " + nextstep.Quote(record.Short(a.Head))
	if a.Snapshot != "" { // a merge would bring the snapshot along
		merge = git + " cherry-pick --no-commit " + nextstep.Quote(record.Short(a.Base)+".."+record.Short(a.Head))
	}
	return strings.Join(append(lines, "Set your version of those aside and apply again. Or commit your work, and resolve it with:", "  "+merge), "\n")
}
