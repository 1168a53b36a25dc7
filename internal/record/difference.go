package record

// Difference is the first step at which a replay and the record disagree.
type Difference struct {
	Step     string `json:"step"`
	Recorded string `json:"recorded"`
	Replayed string `json:"replayed"`
}
