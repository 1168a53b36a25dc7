package run

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/pullwright/pullwright/gitops"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/repofs"
	"github.com/pullwright/pullwright/internal/text"
)

// CheckHandwritten says why a model may not edit a file of tree, if a program writes it.
func (r *Run) CheckHandwritten(tree *gitops.Snapshot, file string) error {
	if _, exists := tree.Stat(file); !exists && slices.Contains(r.FixedFiles(), file) { // a generator added it in this run
		if head, err := r.Repo.Snapshot(r.Record.Head); err == nil {
			tree = head
		}
	}
	if why := whyGenerated(tree, r.Settings.Generated, file); why != "" {
		return fmt.Errorf("%s is generated (%s), so an edit would be lost: change the source that it is made from", file, why)
	}
	return nil
}

// FixedFiles lists the files that `fix` commands have changed in the run's attempts.
func (r *Run) FixedFiles() (files []string) {
	for _, result := range r.Record.Results {
		for _, attempt := range result.Attempts {
			files = append(files, FixedBy(attempt.Fixes)...)
		}
	}
	return files
}

// FixedBy lists the files that these commands changed.
func FixedBy(fixes []record.Fix) (files []string) {
	for _, fix := range fixes {
		files = append(files, fix.Changed...)
	}
	return files
}

func whyGenerated(tree repofs.Tree, patterns []string, file string) string {
	if Covers(patterns, file) {
		return "the `generated` setting says so"
	}
	if generated, stated := generatedAttribute(tree, file); generated {
		return ".gitattributes marks it linguist-generated"
	} else if stated {
		return ""
	}
	data, _ := tree.Read(file) // a new file has no header
	if line := generatedHeader(string(data[:min(len(data), headerBytes)])); line != "" {
		return fmt.Sprintf("its header says %q", text.Line(line, 120))
	}
	return ""
}

// generatedAttribute gives the last word of the nearest .gitattributes that has one.
func generatedAttribute(tree repofs.Tree, file string) (generated, stated bool) {
	for dir := file; dir != "." && dir != "/"; {
		dir = path.Dir(dir)
		data, _ := tree.Read(path.Join(dir, ".gitattributes")) // most folders have none
		for _, line := range slices.Backward(strings.Split(string(data), "\n")) {
			fields := strings.Fields(line)
			if len(fields) < 2 || fields[0][0] == '#' {
				continue
			}
			subject := path.Base(file)
			if strings.Contains(fields[0], "/") {
				subject = strings.TrimPrefix(file, dir+"/")
			}
			if matches, _ := doublestar.Match(strings.TrimPrefix(fields[0], "/"), subject); !matches {
				continue
			}
			for _, field := range fields[1:] {
				if name, value, _ := strings.Cut(field, "="); strings.TrimLeft(name, "-!") == "linguist-generated" {
					return name[0] == 'l' && value != "false", name[0] != '!'
				}
			}
		}
	}
	return false, false
}

const headerBytes = 4096

var (
	leadingComments = regexp.MustCompile(`^\x{FEFF}?(?:\s+|<\?.*|(?://|#|--|;|%).*|/\*(?s:.*?)\*/|<!--(?s:.*?)-->|"""(?s:.*?)""")*`)
	saysGenerated   = regexp.MustCompile(`(?i)^\W*(?:(?:warning|note|do not edit)\W+)*(?:(?:this )?(?:code|file|module)(?: is| was| has been)? )?(?:auto(?:matically)?[- ]?)?generated\b`)
	saysHandsOff    = regexp.MustCompile(`(?i)\b(do not|don't|never) (\w+ )?(edit|modify|change)\b`)
	taggedGenerated = regexp.MustCompile(`(?i)^\W*(this file is automatically )?@generated\b`)
)

// generatedHeader returns the line of a file's opening comments which says that it is generated. A generator's
// own source may hold the same words, in a string or in the middle of a sentence.
func generatedHeader(source string) string {
	header := leadingComments.FindString(source)
	for line := range strings.Lines(header) {
		if taggedGenerated.MatchString(line) || saysGenerated.MatchString(line) && saysHandsOff.MatchString(header) {
			return strings.Trim(line, "/#*;%<!->\"\uFEFF \t\r\n")
		}
	}
	return ""
}
