package record

// LibraryRule is a library that the request requires or prohibits.
type LibraryRule struct {
	Name       string `json:"name"`
	MinVersion string `json:"min_version,omitempty"`
	Prohibited bool   `json:"prohibited,omitempty"`
	// New is set for a required library that the project lacks. While it is Unapproved, it is not in force.
	New        bool `json:"new,omitempty"`
	Unapproved bool `json:"unapproved,omitempty"`
	// Overruled is set if another rule says the opposite. This one is then not in force.
	Overruled bool `json:"overruled,omitempty"`
}

// Unapproved names the new dependencies that wait for a person's approval.
func (r *Record) Unapproved() (names []string) {
	for _, rule := range r.Libraries {
		if rule.Unapproved {
			names = append(names, rule.Name)
		}
	}
	return names
}

// ApproveLibraries puts them in force.
func (r *Record) ApproveLibraries() {
	for i := range r.Libraries {
		r.Libraries[i].Unapproved = false
	}
}
