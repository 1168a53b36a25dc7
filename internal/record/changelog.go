package record

import "path"

// Changelog is where the repository's changes put their entries: in File or, if there are Fragments, beside it.
type Changelog struct {
	File      string     `json:"file"`
	Fragments []Fragment `json:"fragments,omitempty"`
}

// Holds reports whether a file is the changelog, or one of its fragments. c may be nil.
func (c *Changelog) Holds(file string) bool {
	return c != nil && (file == c.File || len(c.Fragments) > 0 && path.Dir(file) == path.Dir(c.File))
}

// Fragment is a file that held the entry of one earlier change.
type Fragment struct {
	Path string `json:"path"`
	Text string `json:"text"`
}

// Entry is a change as users are told of it.
type Entry struct {
	Kind string `json:"kind"`
	Text string `json:"text"`
}

// The values of Entry.Kind.
const (
	EntryFixed   = "fixed"
	EntryAdded   = "added"
	EntryChanged = "changed"
)
