package convention

import (
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pullwright/pullwright/internal/lazy"
)

// Style is how a repository words its subjects, where they are not Conventional Commits.
type Style struct {
	// Areas are the prefixes in use, such as "net/http" in "net/http: fix a leak". Brackets is set for "[net/http] fix a leak".
	Areas    []string `json:"areas,omitempty"`
	Brackets bool     `json:"brackets,omitempty"`
	// Lower is set if the words start with a small letter.
	Lower bool `json:"lower_case,omitempty"`
}

var (
	areaPrefix = lazy.MustCompile(`^(?:([A-Za-z][\w./-]{0,29}):|\[([A-Za-z][\w./-]{0,29})\]) +`)
	ticket     = lazy.MustCompile(`-\d+$`)
	notInArea  = lazy.MustCompile(`[^\w./-]+`)
)

// Learn finds the habits that at least three, and two thirds, of the latest subjects share.
func Learn(messages []string) (s Style) {
	subjects := byPeople(messages)
	prefixed, brackets, lower := 0, 0, 0
	for _, subject := range subjects {
		if m := areaPrefix.FindStringSubmatch(subject); m != nil {
			if subject = subject[len(m[0]):]; !ticket.MatchString(m[1] + m[2]) {
				prefixed, brackets, s.Areas = prefixed+1, brackets+min(len(m[2]), 1), append(s.Areas, m[1]+m[2])
			}
		}
		if first, _ := utf8.DecodeRuneInString(subject); unicode.IsLower(first) {
			lower++
		}
	}
	usual := func(n int) bool { return n >= 3 && 3*n >= 2*len(subjects) }
	if !usual(prefixed) {
		return Style{Lower: usual(lower)}
	}
	slices.Sort(s.Areas)
	return Style{Areas: slices.Compact(s.Areas), Brackets: 2*brackets > prefixed, Lower: usual(lower)}
}

// apply returns the template and the title of a subject in this style.
func (s Style) apply(title string, files []string) (template, styled string) {
	if len(s.Areas) > 0 && len(files) > 0 {
		title = areaPrefix.ReplaceAllString(title, "")
		if template = s.area(files) + ": {title}"; s.Brackets {
			template = "[" + s.area(files) + "] {title}"
		}
	}
	word, _, _ := strings.Cut(title, " ")
	if first, size := utf8.DecodeRuneInString(word); s.Lower && size < len(word) && !strings.ContainsFunc(word[size:], unicode.IsUpper) {
		title = string(unicode.ToLower(first)) + title[size:]
	}
	return template, title
}

// area is the longest prefix in use that is a part of the main file's path, or else that file's folder.
func (s Style) area(files []string) (best string) {
	file := files[max(slices.IndexFunc(files, func(file string) bool { return !testFile.MatchString(file) && !docFile.MatchString(file) }), 0)]
	stem := strings.TrimSuffix(file, path.Ext(file))
	for _, area := range s.Areas {
		if len(area) > len(best) && strings.Contains(strings.ToLower("/"+stem+"/"+file+"/"), "/"+strings.ToLower(area)+"/") {
			best = area
		}
	}
	if dir := path.Base(path.Dir(file)); best == "" {
		if best = dir; slices.Contains([]string{".", "src", "lib"}, dir) {
			best = path.Base(stem)
		}
	}
	return notInArea.ReplaceAllString(best, "-")
}
