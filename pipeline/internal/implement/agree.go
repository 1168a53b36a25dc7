package implement

import (
	"regexp"
	"strings"

	"github.com/pullwright/pullwright/gitops"
)

var codeToken = regexp.MustCompile(`\w+|\S`)

// agreed returns the passing candidate whose change is most like the others'. Right answers resemble each other
// more than wrong ones do. Ties go to the earlier draw.
func agreed(from *gitops.Snapshot, passed []*candidate) *candidate {
	if len(passed) == 1 {
		return passed[0]
	}
	changes := make([]map[string]bool, len(passed))
	for i, c := range passed {
		diffs, _ := from.Diff(c.tree) // a change that cannot be read agrees with none
		patch := ""
		for _, diff := range diffs {
			patch += diff.Patch
		}
		changes[i] = addedPairs(patch)
	}
	best, most := passed[0], 0.0
	for i, c := range passed {
		support := 0.0
		for k, other := range passed {
			support += float64(other.votes) * overlap(changes[i], changes[k])
		}
		if support > most+1e-9 {
			best, most = c, support
		}
	}
	return best
}

// addedPairs returns the pairs of neighbouring tokens on the lines that a patch adds.
func addedPairs(patch string) map[string]bool {
	pairs, last := map[string]bool{}, ""
	for line := range strings.Lines(patch) {
		if added, ok := strings.CutPrefix(line, "+"); ok && !strings.HasPrefix(added, "++ ") {
			for _, token := range codeToken.FindAllString(added, -1) {
				pairs[last+" "+token], last = true, token
			}
		}
	}
	return pairs
}

// overlap is the share of all items that both sets have.
func overlap(a, b map[string]bool) float64 {
	shared := 0
	for item := range a {
		if b[item] {
			shared++
		}
	}
	return float64(shared) / float64(max(len(a)+len(b)-shared, 1))
}
