package record

import "strings"

// Review is a model's opinion of the net change. No check stands behind it.
type Review struct {
	// Summary says what the change does and why. It is empty if the model gave none that could be used.
	Summary    string      `json:"summary,omitempty"`
	Findings   []Finding   `json:"findings,omitempty"`
	Missing    []Missing   `json:"missing,omitempty"`
	Objections []Objection `json:"objections,omitempty"`
	// Accepted names the changed expectations that it was shown and did not object to.
	Accepted   []string    `json:"accepted,omitempty"`
	FollowUps  []string    `json:"follow_ups,omitempty"`
	Dropped    int         `json:"dropped,omitempty"`
	Gaps       []string    `json:"gaps,omitempty"`
	Correction *Correction `json:"correction,omitempty"`
}

// Finding is one problem on a changed line.
type Finding struct {
	Severity   string `json:"severity"`
	File       string `json:"file"`
	Line       int    `json:"line"`
	Quote      string `json:"quote"`
	Problem    string `json:"problem"`
	Suggestion string `json:"suggestion"`
}

// Missing is a part of the request, in the request's own words, that the change does not do.
type Missing struct {
	Quote   string `json:"quote"`
	Problem string `json:"problem"`
}

// Objection says that the request does not call for a changed expectation.
type Objection struct {
	Test    string `json:"test"`
	Problem string `json:"problem"`
}

// Correction is the one correction that a review gets. Problem is what the model was told, and Unmet is set if
// that was a missing part or an objection. If it is Kept, the change is reviewed again, which sets Reviewed.
type Correction struct {
	Problem  string `json:"problem"`
	Unmet    bool   `json:"unmet,omitempty"`
	Kept     bool   `json:"kept"`
	Reviewed bool   `json:"reviewed,omitempty"`
}

// Unmet says, a sentence each, what keeps the change from being complete. v may be nil.
func (v *Review) Unmet() (sentences []string) {
	if v == nil {
		return nil
	}
	for _, m := range v.Missing {
		sentences = append(sentences, strings.TrimSpace(`Not done: "`+m.Quote+`". `+m.Problem))
	}
	for _, o := range v.Objections {
		sentences = append(sentences, strings.TrimSpace("The request does not call for the change to "+o.Test+". "+o.Problem))
	}
	return sentences
}
