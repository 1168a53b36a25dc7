package model

import (
	"context"
	"fmt"
	"net/http"

	"github.com/ollama/ollama/api"
	ollamamodel "github.com/ollama/ollama/types/model"
)

// The smallest contexts that are worth having: to load the model at all, and to keep it on the GPU.
const (
	leastToLoad = 4096
	leastForGPU = 8192
)

// Load halves the context while the server cannot load it, or has to put part of the model on the CPU. If the model is
// too large for the GPU in any case, it keeps the largest context that loads. A fault that a smaller context does not
// mend is left for the first call to report.
func (o *Ollama) Load(ctx context.Context, name string, window int, mayShrink bool) (Loaded, error) {
	var largest Loaded // that loads, though not wholly on the GPU
	why := ""
	for size := window; size == window || mayShrink && size >= leastToLoad; size /= 2 {
		if largest.Window > 0 && size < leastForGPU {
			break
		}
		total, onGPU, err := o.load(ctx, name, size)
		switch {
		case ctx.Err() != nil: // err is nil if the stop came just after the model had loaded
			return Loaded{}, ctx.Err()
		case pastLimit(err):
			return Loaded{}, err
		case statusOf(err) == http.StatusInternalServerError || err != nil && lacksMemory.MatchString(o.quote(err)):
			why = fmt.Sprintf("the server could not load it with %d (%s)", size, o.quote(err))
		case err != nil || onGPU == 0 || onGPU >= total:
			return Loaded{Window: size, Why: why, OnCPU: total > 0 && onGPU == 0}, nil
		default:
			if largest.Window == 0 {
				largest = Loaded{Window: size, Why: why, OnCPU: true}
			}
			why = fmt.Sprintf("with %d it does not fit the GPU", size)
		}
	}
	if largest.Window == 0 {
		largest.Window = window
	}
	return largest, nil
}

// load has the server load a model as the calls will need it. It returns the bytes that it takes, in all and on
// the GPU, or zeros if the server does not tell.
func (o *Ollama) load(ctx context.Context, name string, window int) (total, onGPU int64, err error) {
	limit := o.settings.Timeouts.FirstToken
	late := limitError{fmt.Errorf("the server did not load %s in %s: raise timeouts.first_token, or choose a smaller model", name, limit)}
	loading, cancel := context.WithTimeoutCause(ctx, max(limit, lookupTimeout), late)
	defer cancel()
	err = o.api.Chat(loading, loadRequest(name, window), func(api.ChatResponse) error { return nil })
	if loading.Err() != nil {
		return 0, 0, context.Cause(loading)
	} else if err != nil {
		return 0, 0, err
	}
	listing, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	running, err := o.api.ListRunning(listing)
	if err != nil {
		return 0, 0, ctx.Err() // a proxy may not pass this route on
	}
	for _, m := range running.Models {
		if ollamamodel.ParseName(m.Name).EqualFold(ollamamodel.ParseName(name)) {
			return m.Size, m.SizeVRAM, nil
		}
	}
	return 0, 0, nil
}
