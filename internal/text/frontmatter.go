package text

import "strings"

// FrontMatter splits decoded text into the YAML between its opening `---` lines and the rest.
func FrontMatter(s string) (front, body string, ok bool) {
	lines := strings.SplitAfter(strings.TrimLeft(s, "\n"), "\n")
	isRule := func(line string) bool { return strings.TrimRight(line, " \t\n") == "---" }
	if !isRule(lines[0]) {
		return "", s, false
	}
	for i := 1; i < len(lines); i++ {
		if isRule(lines[i]) {
			return strings.Join(lines[1:i], ""), strings.Join(lines[i+1:], ""), true
		}
	}
	return "", s, false
}
