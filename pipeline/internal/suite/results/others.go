package results

import (
	"encoding/json"
	"path"
	"strings"

	"github.com/pullwright/pullwright/internal/lazy"
)

var (
	ctestResult = lazy.MustCompile(`^ *\d+/\d+ +Test +#\d+: (.+?) \.*\s*(?:\*\*\*)?(Passed|Failed|Skipped|Timeout|Not Run.*?|Exception.*?)\s.*[\d.]+ sec$`)
	ctestStart  = lazy.MustCompile(`^ +Start +\d+: |^\d+% tests passed`)
)

// CTest reads what ctest prints. With --output-on-failure, a test's output follows its result.
func CTest(output string) (r Report) {
	if !strings.Contains(output, "Test project ") {
		return r
	}
	r.Known = strings.Contains(output, "No tests were found")
	ended := r.Known
	var said *strings.Builder
	var outputs []*strings.Builder
	for _, line := range lines(output) {
		if m := ctestResult.FindStringSubmatch(line); m != nil {
			c := Case{ID: m[1], Status: Failed}
			switch {
			case m[2] == "Passed":
				c.Status = Passed
			case m[2] == "Skipped" || strings.Contains(line, "(Disabled)"):
				c.Status = Skipped
			}
			said = &strings.Builder{}
			said.WriteString(m[2] + "\n")
			r.Cases, r.Known, outputs = append(r.Cases, c), true, append(outputs, said)
		} else if ctestStart.MatchString(line) {
			said, ended = nil, strings.Contains(line, "tests passed")
		} else if said != nil {
			said.WriteString(line + "\n")
		}
	}
	for i := range r.Cases {
		r.Cases[i].Output = outputs[i].String()
	}
	r.Cut = r.Known && !ended
	return r
}

var rspecLoadError = lazy.MustCompile(`(?:error occurred while loading|While loading) (\S+\.rb)`)

// RSpec reads the report of RSpec's JSON formatter. It runs no example once a file has failed to load.
func RSpec(at Place, report string) Report {
	var doc struct {
		Messages []string
		Examples []struct {
			Name      string `json:"full_description"`
			ID        string
			Status    string
			Pending   string `json:"pending_message"`
			Exception struct {
				Class, Message string
				Backtrace      []string
			}
		}
		Summary struct {
			Outside int `json:"errors_outside_of_examples_count"`
		}
	}
	r := Report{Known: true, Cut: json.Unmarshal([]byte(report), &doc) != nil}
	for _, e := range doc.Examples {
		name, _, _ := strings.Cut(e.ID, "[") // file_path would be that of shared examples
		file := at.file(path.Clean(name))
		c := Case{ID: file + " > " + e.Name, File: file, Unit: file, Status: Passed}
		switch e.Status {
		case Failed:
			c.Status, c.Output = Failed, e.Exception.Class+": "+strings.TrimSpace(e.Exception.Message)
			for _, frame := range e.Exception.Backtrace {
				if !path.IsAbs(frame) && !strings.HasPrefix(frame, "~") && !strings.Contains(frame, "/gems/") {
					c.Output += "\n" + frame
				}
			}
		case "pending":
			c.Status, c.Output = Skipped, e.Pending
		}
		r.Cases = append(r.Cases, c)
	}
	for _, message := range doc.Messages {
		if m := rspecLoadError.FindStringSubmatch(message); m != nil {
			file := at.file(path.Clean(m[1]))
			r.Cases = append(r.Cases, unloaded(file, file, strings.TrimSpace(message)))
		}
	}
	r.Cut = r.Cut || doc.Summary.Outside > 0
	return r
}

var (
	bunFile   = lazy.MustCompile(`^(?:::group::)?(\S.*\.[cm]?[jt]sx?):$`)
	bunResult = lazy.MustCompile(`^\((pass|fail|skip|todo)\) (.*?)(?: \[[\d.]+m?s\])?$`)
	bunEnd    = lazy.MustCompile(`^ *\d+ (pass|tests? (failed|skipped|todo):)$`)
)

// Bun reads what `bun test` prints: a file's name, then for each test its errors and its result.
func Bun(at Place, output string) (r Report) {
	if !strings.Contains(output, "bun test v") {
		return r
	}
	r.Known, r.Cut = true, !strings.Contains(output, "\nRan ") && !strings.Contains(output, "No tests found")
	var file string
	var said strings.Builder
	endFile := func() {
		if strings.Contains(said.String(), "# Unhandled error") {
			r.Cases = append(r.Cases, unloaded(file, file, said.String()))
		}
		file = ""
		said.Reset()
	}
	for _, line := range lines(output) {
		if m := bunFile.FindStringSubmatch(line); m != nil && at.Repo.Locate(at.Dir, m[1]) != "" {
			endFile()
			file = at.file(m[1])
		} else if bunEnd.MatchString(line) { // what follows repeats the results
			endFile()
		} else if m := bunResult.FindStringSubmatch(line); m != nil && file != "" {
			status := map[string]string{"pass": Passed, "fail": Failed, "skip": Skipped, "todo": Skipped}[m[1]]
			r.Cases = append(r.Cases, Case{ID: file + " > " + m[2], File: file, Unit: file, Status: status, Output: said.String()})
			said.Reset()
		} else if file != "" {
			said.WriteString(line + "\n")
		}
	}
	endFile()
	return r
}
