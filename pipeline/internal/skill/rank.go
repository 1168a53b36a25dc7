package skill

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/skills"
)

// Tally is how the recent tasks that had a skill ended.
type Tally struct{ Tasks, Passed int }

// factor is 1 for a skill without a past, and nears 0.5 or 1.5 as failures or passes add up.
func (t Tally) factor() float64 { return 0.5 + float64(t.Passed+1)/float64(t.Tasks+2) }

// Offer is a skill as the record keeps it.
func Offer(s skills.Skill) record.Offer {
	return record.Offer{ID: s.ID, Version: s.Version, Languages: s.Languages, Code: HasCode(s)}
}

// compoundName is an id such as pdf-forms. One of a single word may stand in a request by chance.
var compoundName = regexp.MustCompile(`[\pL\pN]+([._-][\pL\pN]+)+`)

// Rank orders skills for a request about some files, best first. Those that the request names come first, then the
// built-in ones for the files' languages, then the rest by relevance times past success.
func Rank(all []skills.Skill, request string, files []string, past map[string]Tally) []record.Offer {
	documents := make([]document, len(all))
	for i, s := range all {
		short := s.ID[strings.LastIndexByte(s.ID, '.')+1:]
		documents[i] = document{strings.Join(slices.Concat([]string{short, s.Name}, s.Tags, s.Languages), " "), s.Description}
	}
	scores := newQuery(request + "\n" + strings.Join(files, "\n")).scores(documents)
	named := map[string]bool{}
	for _, name := range compoundName.FindAllString(request, -1) {
		named[name] = true
	}
	type entry struct {
		at, tier      int
		score, factor float64
	}
	entries := make([]entry, len(all))
	for i, s := range all {
		e := entry{at: i, factor: past[s.ID].factor()}
		e.score = math.Round(scores[i]*e.factor*1000) / 1000
		switch builtIn := s.Source == skills.BuiltIn; {
		case named[s.ID]:
			e.tier = 4
		case builtIn && len(s.Languages) > 0 && len(files) > 0 && Fits(s.Languages, files):
			e.tier = 3
		case e.score > 0:
			e.tier = 2
		case !builtIn: // with no word in common, the planner may still see a use for what the user installed
			e.tier = 1
		}
		entries[i] = e
	}
	slices.SortFunc(entries, func(a, b entry) int {
		return cmp.Or(b.tier-a.tier, cmp.Compare(b.score, a.score), cmp.Compare(b.factor, a.factor), a.at-b.at)
	})
	offers := make([]record.Offer, len(all))
	for i, e := range entries {
		offers[i] = Offer(all[e.at])
		tally := past[offers[i].ID]
		offers[i].Score, offers[i].Tasks, offers[i].Passed = e.score, tally.Tasks, tally.Passed
	}
	return offers
}
