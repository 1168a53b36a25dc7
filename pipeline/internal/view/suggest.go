package view

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// suggest returns a sentence with the three names or paths that are most like a wrong one, or "".
func suggest(wrong string, known []string) string {
	type likely struct {
		name     string
		likeness float64
	}
	var found []likely
	whole, last := pairsOf(wrong), pairsOf(path.Base(wrong))
	for _, name := range slices.Compact(slices.Sorted(slices.Values(known))) {
		if likeness := overlap(whole, pairsOf(name)) + 2*overlap(last, pairsOf(path.Base(name))); likeness >= 1 {
			found = append(found, likely{name, likeness})
		}
	}
	slices.SortStableFunc(found, func(a, b likely) int { return cmp.Compare(b.likeness, a.likeness) })
	var names []string
	for _, l := range found[:min(len(found), 3)] {
		names = append(names, l.name)
	}
	if len(names) == 0 {
		return ""
	}
	return " The nearest: " + strings.Join(names, ", ")
}

// pairsOf returns the pairs of neighbouring bytes in a text, with its ends, sorted and without repeats.
func pairsOf(s string) []uint16 {
	s = " " + strings.ToLower(s) + " "
	pairs := make([]uint16, len(s)-1)
	for i := range pairs {
		pairs[i] = uint16(s[i])<<8 | uint16(s[i+1])
	}
	slices.Sort(pairs)
	return slices.Compact(pairs)
}

// overlap is Dice's coefficient: 1 for equal sets, and 0 for those that share nothing.
func overlap(a, b []uint16) float64 {
	shared := 0
	for _, pair := range a {
		if _, found := slices.BinarySearch(b, pair); found {
			shared++
		}
	}
	return 2 * float64(shared) / float64(len(a)+len(b))
}
