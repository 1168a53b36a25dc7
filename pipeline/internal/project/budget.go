package project

import (
	"slices"
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/pullwright/pullwright/internal/text"
)

const (
	cutMark = "\n[the rest is left out]"
	// minUseful is the fewest tokens for which a part of a file is worth showing.
	minUseful = 20
)

// fit shares the budget evenly; what a short document does not need goes to the longer ones.
// While a share is too small to be useful, it drops documents: imports first, then from the root
// down, since the rules nearest a file matter most.
func fit(documents []document, tokens int) Guidance {
	kept := slices.Clone(documents)
	sections := share(kept, tokens)
	for slices.Contains(sections, "") {
		drop := 0
		for i, d := range kept {
			if d.imported {
				drop = i
			}
		}
		kept = slices.Delete(kept, drop, drop+1)
		sections = share(kept, tokens)
	}
	g := Guidance{Text: strings.Join(sections, "\n\n")}
	for _, d := range documents {
		i := slices.Index(kept, d)
		if i >= 0 {
			g.Sources = append(g.Sources, d.path)
		}
		if i < 0 || sections[i] != d.heading()+closeFence(d.body) {
			g.Truncated = append(g.Truncated, d.path)
		}
	}
	return g
}

// share returns a section for each document, or stops at a "" where the share is too small.
func share(documents []document, tokens int) []string {
	order := make([]int, len(documents))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return len(documents[a].body) - len(documents[b].body) })
	sections := make([]string, len(documents))
	for done, i := range order {
		const separator = 1
		if sections[i] = documents[i].section(tokens/(len(order)-done) - separator); sections[i] == "" {
			break
		}
		tokens -= text.Tokens(sections[i]) + separator
	}
	return sections
}

func (d document) heading() string {
	heading := "Rules from " + text.Line(d.path, 120)
	if d.scope != "." {
		heading += " (in " + text.Line(d.scope, 120) + "/, these win over the rules above)"
	}
	return heading + ":\n"
}

// section is as much of the document as fits, cut at a line end if there is one nearby.
func (d document) section(tokens int) string {
	heading := d.heading()
	const maxBytesPerToken = utf8.UTFMax
	limit := min(len(d.body), min(max(tokens, 0), len(d.body))*maxBytesPerToken)
	if limit == len(d.body) {
		if whole := heading + closeFence(d.body); text.Tokens(whole) <= tokens {
			return whole
		}
	}
	if tokens < text.Tokens(heading+cutMark)+minUseful {
		return ""
	}
	render := func(end int) string {
		return heading + closeFence(strings.TrimSpace(strings.ToValidUTF8(d.body[:end], ""))) + cutMark
	}
	end := sort.Search(limit, func(end int) bool { return text.Tokens(render(end+1)) > tokens })
	if line := strings.LastIndexByte(d.body[:end], '\n'); line > end/2 && text.Tokens(render(line)) <= tokens {
		end = line
	}
	return render(end)
}
