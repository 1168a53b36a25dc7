package record

import "time"

// Fault is a fault of the environment that stopped the run. Line is the output that showed it.
type Fault struct {
	Issue string    `json:"known_issue"`
	Line  string    `json:"line"`
	At    time.Time `json:"at"`
}
