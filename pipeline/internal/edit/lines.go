package edit

import (
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
	"github.com/pullwright/pullwright/pipeline/internal/lang"
)

// lines splits text into lines without their ends.
func lines(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
}

// join ends every line with "\n".
func join(lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return strings.Join(lines, "\n") + "\n"
}

func blank(s string) bool { return strings.TrimSpace(s) == "" }

func trimBlankLines(lines []string) []string {
	for len(lines) > 0 && blank(lines[0]) {
		lines = lines[1:]
	}
	for len(lines) > 0 && blank(lines[len(lines)-1]) {
		lines = lines[:len(lines)-1]
	}
	return lines
}

func indentOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }

// squeeze drops all spacing, for comparing code.
func squeeze(s string) string { return strings.Join(strings.Fields(s), "") }

// indentUnit is the most common step by which lines are indented, or "" if none is.
func indentUnit(lines []string) string {
	count, unit, previous, first := map[string]int{}, "", "", true
	for _, line := range lines {
		if blank(line) {
			continue
		}
		indent := indentOf(line)
		if step, deeper := strings.CutPrefix(indent, previous); deeper && !first && step != "" && step != " " {
			if step[0] == '\t' {
				step = "\t"
			}
			if count[step]++; count[step] > count[unit] {
				unit = step
			}
		}
		previous, first = indent, false
	}
	return unit
}

// convertIndent rewrites an indentation from steps of one unit to steps of another.
func convertIndent(indent, from, to string) string {
	if from == "" || to == "" {
		return indent
	}
	steps := 0
	for ; strings.HasPrefix(indent, from); steps++ {
		indent = indent[len(from):]
	}
	return strings.Repeat(to, steps) + indent
}

var makeRule = lazy.MustCompile(`^[^\s#=][^=]*:(?:[^=]|$)`)

func isMakefile(name string) bool { return lang.Of(name).Name == "make" }

// tabRecipes indents a Makefile's recipes with the tab that make requires, but for lines in old.
func tabRecipes(text, old string) string {
	all, inRule, continued := lines(text), false, false
	for i, line := range all {
		switch {
		case continued || blank(line):
		case indentOf(line) == "":
			inRule = makeRule.MatchString(line)
		case inRule && line[0] == ' ' && !strings.Contains("\n"+old, "\n"+line+"\n"):
			all[i] = "\t" + strings.TrimLeft(line, " \t")
		}
		continued = strings.HasSuffix(line, `\`)
	}
	return join(all)
}
