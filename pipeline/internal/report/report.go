// Package report renders a record as GitHub-flavoured Markdown. It reads nothing but the record.
package report

import (
	"fmt"
	"math"
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/text"
)

// leastListing is the size below which a listing tells too little to be worth cutting further.
const leastListing = 1200

// section is a part of the report. All but the first are folded under their titles, which are our own words.
type section struct {
	title string
	page
}

func sections(r *record.Record) []section {
	all := make([]section, 1, 7)
	opening(&all[0].page, r)
	for i, s := range []struct {
		title, gist string
		write       func(*page, *record.Record)
	}{
		{"Problem and scope", "", problem}, {"Critic trail", criticGist(r), criticTrail}, {"Plan", text.Count(len(r.Tasks()), "task"), plan},
		{"Results", resultsGist(r), results}, {"Self-corrections", correctionsGist(r), corrections}, {"Files changed", filesGist(r), files},
	} {
		all = append(all, section{title: strings.TrimSuffix(fmt.Sprintf("%d. %s: %s", i+1, s.title, s.gist), ": ")})
		s.write(&all[i+1].page, r)
	}
	return all
}

// Markdown opens with what a reviewer needs in ten seconds, and folds the six sections of the audit.
func Markdown(r *record.Record) string { return render(sections(r), math.MaxInt, math.MaxInt, "") }

// Within is the report in at most limit code points. The longest listings are cut first, and no further than need be.
// If that is not enough, the longest sections lose their ends. A report that is cut says where, a sentence that tells
// where the whole one is.
func Within(r *record.Record, limit int, where string) string {
	all := sections(r)
	whole := render(all, math.MaxInt, math.MaxInt, "")
	if utf8.RuneCountInString(whole) <= limit {
		return whole
	}
	note := "This report is shortened. " + where
	for _, cut := range []func(size int) string{
		func(size int) string { return render(all, leastListing+size, math.MaxInt, note) },
		func(size int) string { return render(all, leastListing, size, note) },
	} {
		if tooLong := sort.Search(len(whole), func(size int) bool { return utf8.RuneCountInString(cut(size)) > limit }); tooLong > 0 {
			return cut(tooLong - 1)
		}
	}
	headline, _ := r.Summary()
	return headline[:min(len(headline), max(limit, 0))]
}

// render gives each listing and each section at most so many bytes. The verdict's two lines always stay.
func render(all []section, listing, each int, note string) string {
	var parts []string
	for _, s := range all {
		if s.title != "" {
			parts = append(parts, "<details><summary>"+s.title+"</summary>")
		}
		left := each
		for i, write := range s.blocks {
			written := write(listing)
			if left -= len(written); left < 0 && (s.title != "" || i >= 2) {
				parts = append(parts, "The rest is left out.")
				break
			}
			parts = append(parts, written)
		}
		if s.title != "" {
			parts = append(parts, "</details>")
		} else if note != "" {
			parts = append(parts, note)
		}
	}
	return strings.Join(parts, "\n\n") + "\n"
}
