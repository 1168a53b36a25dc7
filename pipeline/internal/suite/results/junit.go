package results

import (
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
)

type junitNote struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

type junitCase struct {
	Class    string      `xml:"classname,attr"`
	Name     string      `xml:"name,attr"`
	Failures []junitNote `xml:"failure"`
	Errors   []junitNote `xml:"error"`
	Skips    []junitNote `xml:"skipped"`
}

// JUnit reads the XML report of pytest (ext ".py") or Surefire (ext ".java").
func JUnit(at Place, report, ext string) Report {
	r := Report{Known: true}
	decoder := xml.NewDecoder(strings.NewReader(report))
	for {
		token, err := decoder.Token()
		if start, ok := token.(xml.StartElement); ok && start.Name.Local == "testcase" {
			var c junitCase
			if err = decoder.DecodeElement(&c, &start); c.Name+c.Class == "" || c.Class == "pytest" && c.Name == "internal" {
				r.Cut = true // pytest was stopped in a test, or crashed
			} else if err == nil {
				r.Cases = append(r.Cases, c.convert(at, ext))
			}
		}
		if err != nil {
			r.Cut = r.Cut || !errors.Is(err, io.EOF) || strings.TrimSpace(report) == ""
			return r
		}
	}
}

var pytestFailure = lazy.MustCompile(`(?m)^(?:FAILED|ERROR) (\S+\.py)(::[^\s\[]+(?:\[.*?\])?)?(?: - (.*))?$`)

// PytestFailures lists the failures in pytest's closing summaries that a report does not have.
func PytestFailures(at Place, output string, known Report) (r Report) {
	has := map[string]bool{}
	for _, c := range known.Cases {
		has[c.ID] = true
	}
	for _, m := range pytestFailure.FindAllStringSubmatch(output, -1) {
		if file := at.Repo.Locate(at.Dir, m[1]); file != "" && !has[file+m[2]] {
			has[file+m[2]] = true
			r.Cases = append(r.Cases, Case{ID: file + m[2], File: file, Unit: file, Status: Failed, Output: m[3], Whole: m[2] == ""})
		}
	}
	return r
}

func (j junitCase) convert(at Place, ext string) Case {
	c := named(at, cmp.Or(j.Class, j.Name), j.Name, ext)
	if j.Class == "" { // pytest could not collect this file, or skipped all of it
		c.ID, c.Whole = c.Unit, true
	}
	notes := slices.Concat(j.Failures, j.Errors)
	switch {
	case len(notes) > 0:
		c.Status = Failed
	case len(j.Skips) > 0:
		c.Status, notes = Skipped, j.Skips
	}
	for _, note := range notes {
		c.Output += cmp.Or(strings.TrimSpace(note.Text), note.Message) + "\n"
	}
	return c
}

// named makes a passing case of a dotted class and a test name. pytest and unittest get the same
// IDs, so a baseline stays valid when a new test makes the project need pytest.
func named(at Place, class, name, ext string) Case {
	top, _, _ := strings.Cut(class, "$")
	file, rest := at.Repo.Module(at.Dir, top, ext)
	if file == "" || ext == ".java" {
		return Case{ID: class + "." + name, File: file, Unit: class, Status: Passed}
	}
	return Case{ID: strings.Join(slices.Concat([]string{file}, rest, []string{name}), "::"), File: file, Unit: file, Status: Passed}
}
