package model

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

const (
	speedVersion = 1
	// leastTimed is the shortest prompt, in tokens, whose time says something about the speed.
	leastTimed = 100
)

// speed is the file that keeps how fast one server reads with one model. It is a cache: errors are ignored.
type speed struct {
	Version  int     `json:"version"`
	ReadRate float64 `json:"read_tokens_per_second"`
}

func readRate(tokens int, took time.Duration) float64 {
	if tokens < leastTimed || took <= 0 {
		return 0
	}
	return float64(tokens) / took.Seconds()
}

func (s *Servers) speedFile(model string) string {
	return filepath.Join(s.SpeedDir, fmt.Sprintf("%.10x.json", sha256.Sum256([]byte(s.of(model).Host()+" "+model))))
}

func (s *Servers) savedSpeed(model string) float64 {
	if s.SpeedDir == "" {
		return 0
	}
	var saved speed
	data, _ := os.ReadFile(s.speedFile(model))
	if json.Unmarshal(data, &saved) != nil || saved.Version != speedVersion {
		return 0
	}
	return max(saved.ReadRate, 0)
}

// saveSpeed keeps this process's slowest call. Older servers count cached tokens as read, which makes a call seem fast.
func (s *Servers) saveSpeed(model string, rate float64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if slowest, known := s.slowest[model]; s.SpeedDir == "" || rate <= 0 || known && rate >= slowest {
		return
	}
	s.slowest[model] = rate
	if data, err := json.Marshal(speed{speedVersion, rate}); err == nil && os.MkdirAll(s.SpeedDir, 0o700) == nil {
		_ = os.WriteFile(s.speedFile(model), data, 0o600)
	}
}
