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

// YAMLBlock returns the line of a text that starts with a key and a colon, and the indented lines and list items after it.
// It is "" if there is no such line.
func YAMLBlock(s, key string) string {
	from := strings.Index("\n"+s, "\n"+key+":")
	if from < 0 {
		return ""
	}
	end := from
	for line := range strings.Lines(s[from:]) {
		if end > from && strings.TrimSpace(line) != "" && !strings.HasPrefix(line, " ") && !strings.HasPrefix(line, "\t") && !strings.HasPrefix(line, "- ") {
			break
		}
		end += len(line)
	}
	return s[from:end]
}
