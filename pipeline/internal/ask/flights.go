package ask

import (
	"context"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/pullwright/pullwright/internal/model"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/pipeline/internal/run"
)

// flights are the calls made ahead. They get all slots but one, so the run never waits behind a guess.
type flights struct {
	server model.Server
	budget Budget

	// Only the run's goroutine uses these. open holds, by key, those that Text may still take.
	open      map[string]*flight
	announced []*flight

	mu      sync.Mutex
	free    int
	waiting []*flight
	sent    []*flight
}

// flight is one call made ahead.
type flight struct {
	req    model.Request
	ctx    context.Context
	cancel context.CancelFunc
	// holdsSlot is guarded by flights.mu; used is for the run's goroutine.
	holdsSlot, used bool

	mu      sync.Mutex
	unshown []model.Piece
	news    chan struct{}

	// These are set when done is closed.
	done    chan struct{}
	reply   model.Reply
	err     error
	cost    record.Tokens
	seconds float64
}

// add announces a call. It replaces another guess for the same key.
func (fs *flights) add(ctx context.Context, key string, req model.Request) {
	if old := fs.open[key]; old != nil {
		if old.ctx.Err() == nil && reflect.DeepEqual(old.req, req) {
			return
		}
		old.cancel()
	}
	f := &flight{req: req, news: make(chan struct{}, 1), done: make(chan struct{})}
	f.ctx, f.cancel = context.WithCancel(ctx)
	if fs.open == nil {
		fs.open = map[string]*flight{}
	}
	fs.open[key], fs.announced = f, append(fs.announced, f)
}

// release lets the announced calls go out, as slots come free.
func (fs *flights) release() {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	fs.waiting, fs.announced = append(fs.waiting, fs.announced...), nil
	fs.dispatch()
}

// dispatch needs fs.mu.
func (fs *flights) dispatch() {
	for fs.free > 0 && len(fs.waiting) > 0 {
		f := fs.waiting[0]
		fs.waiting = fs.waiting[1:]
		if f.ctx.Err() == nil && fs.budget.Take() == nil {
			fs.free, f.holdsSlot, fs.sent = fs.free-1, true, append(fs.sent, f)
			go fs.send(f)
		}
	}
}

// vacate needs fs.mu.
func (fs *flights) vacate(f *flight) {
	if f.holdsSlot {
		fs.free, f.holdsSlot = fs.free+1, false
	}
}

func (fs *flights) send(f *flight) {
	defer close(f.done)
	start := time.Now()
	f.reply, f.err = fs.server.Chat(f.ctx, f.req, func(piece model.Piece) {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.unshown = append(f.unshown, piece)
		select {
		case f.news <- struct{}{}:
		default:
		}
	})
	f.seconds, f.cost = run.Since(start), record.Tokens{Read: f.reply.Read, Written: f.reply.Written}
	fs.budget.Spend(f.cost.Read + f.cost.Written)
	fs.mu.Lock()
	defer fs.mu.Unlock()
	fs.vacate(f)
	fs.dispatch()
}

// claim returns the call that was sent with this key and request, if any, which from now on has the run's own slot.
// Any other guess for the key is cancelled.
func (fs *flights) claim(key string, req model.Request) *flight {
	f := fs.open[key]
	if f == nil {
		return nil
	}
	delete(fs.open, key)
	fs.mu.Lock()
	defer fs.mu.Unlock()
	if !slices.Contains(fs.sent, f) || !reflect.DeepEqual(f.req, req) {
		f.cancel()
		return nil
	}
	fs.vacate(f)
	return f
}

// follow shows the reply so far, then the rest as it comes, until the call has ended.
func (f *flight) follow(ctx context.Context, show func(model.Piece)) {
	defer context.AfterFunc(ctx, f.cancel)()
	for ended := false; !ended; {
		select {
		case <-f.news:
		case <-f.done:
			ended = true
		}
		f.mu.Lock()
		pieces := f.unshown
		f.unshown = nil
		f.mu.Unlock()
		for _, piece := range pieces {
			show(piece)
		}
	}
}

// close ends every call, and adds up those that were sent and not used.
func (fs *flights) close() (unused int, cost record.Tokens) {
	for _, f := range fs.open {
		f.cancel()
	}
	fs.mu.Lock()
	sent := fs.sent
	fs.open, fs.announced, fs.waiting, fs.sent = nil, nil, nil, nil
	fs.mu.Unlock()
	for _, f := range sent {
		f.cancel()
		if <-f.done; !f.used {
			unused, cost.Read, cost.Written = unused+1, cost.Read+f.cost.Read, cost.Written+f.cost.Written
		}
	}
	return unused, cost
}
