package ask

import (
	"fmt"
	"time"

	"github.com/pullwright/pullwright/internal/event"
	"github.com/pullwright/pullwright/internal/model"
)

// longWait is worth announcing even where the model is not known to run on a CPU.
const longWait = time.Minute

// loadedModel is what this process knows of a model that it has loaded.
type loadedModel struct {
	profile model.Profile
	onCPU   bool
	// readRate is in tokens a second. It comes from an earlier run until measured is set.
	readRate float64
	measured bool
	// announced is the size of the prompt whose wait was announced last.
	announced int
}

// measure keeps the slowest rate, as older servers count cached tokens as read.
func (m *loadedModel) measure(rate float64) {
	if m != nil && rate > 0 && (!m.measured || rate < m.readRate) {
		m.readRate, m.measured = rate, true
	}
}

// announceWait says how long a slow model takes to read a prompt: for the first, and for one twice as long as that.
func (a *Asker) announceWait(name string, tokens int) {
	m := a.loaded[name]
	if m == nil || m.readRate == 0 || tokens < 2*m.announced {
		return
	}
	wait := time.Duration(float64(tokens) / m.readRate * float64(time.Second)).Round(time.Second)
	if wait == 0 || wait < longWait && !m.onCPU {
		return
	}
	m.announced = tokens
	where := ""
	if m.onCPU {
		where = " on the CPU"
	}
	a.run.Emit(event.Notice{Text: fmt.Sprintf("%s reads about %.0f tokens a second%s, so this prompt of about %d tokens takes up to about %s before the reply starts.",
		name, m.readRate, where, tokens, wait)})
}
