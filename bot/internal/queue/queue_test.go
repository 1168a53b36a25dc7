package queue

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pullwright/pullwright/internal/testing/realpostgres"
)

// TestQueue holds both databases to the same promises.
func TestQueue(t *testing.T) {
	postgres := realpostgres.Shared(t)
	for name, promise := range map[string]func(*bench){
		"one job a key": oneJobAKey, "one job a subject": oneJobASubject, "a beating job is left alone": beatingJobStays,
		"a silent job gets one successor": silentJobMoves, "draining": draining, "errors": failing,
	} {
		t.Run("sqlite/"+name, func(t *testing.T) {
			t.Parallel()
			promise(newBench(t, Options{File: filepath.Join(t.TempDir(), "odd ?#% name.db")}))
		})
		t.Run("postgres/"+name, func(t *testing.T) {
			t.Parallel()
			promise(newBench(t, Options{URL: postgres(t)}))
		})
	}
}

// bench is a queue whose jobs the test ends by hand.
type bench struct {
	*testing.T
	*Queue
	turns chan *held
}

type held struct {
	*Turn
	ctx context.Context
	end chan error
}

func newBench(t *testing.T, o Options) *bench {
	b := &bench{T: t, turns: make(chan *held, 100)}
	o.Workers, o.Lease, o.Log = 3, time.Hour, slog.New(slog.DiscardHandler)
	o.Work = func(ctx context.Context, turn *Turn) error {
		h := &held{turn, ctx, make(chan error, 1)}
		b.turns <- h
		select {
		case err := <-h.end:
			return err
		case <-ctx.Done():
			return nil
		}
	}
	var err error
	b.Queue, err = Open(t.Context(), o)
	b.ok(err)
	t.Cleanup(func() { b.ok(errors.Join(b.Drain(0), b.Close())) })
	return b
}

func (b *bench) ok(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func (b *bench) put(key string) bool {
	isNew, err := b.Add(b.Context(), Job{Key: key, Repo: "octo/demo", Number: 7, Data: []byte("a\x00b")})
	if err != nil {
		b.Error(err)
	}
	return isNew
}

func (b *bench) next() *held {
	b.Helper()
	select {
	case h := <-b.turns:
		return h
	case <-time.After(2 * time.Minute):
		b.Fatal("no job came")
		return nil
	}
}

func (b *bench) await(want string) {
	b.Helper()
	var got string
	for limit := time.Now().Add(2 * time.Minute); time.Now().Before(limit); time.Sleep(20 * time.Millisecond) {
		counts, err := b.Count(b.Context())
		b.ok(err)
		if got = fmt.Sprint(counts["running"], counts["waiting"]+counts["retrying"], counts["failed"]); got == want {
			return
		}
	}
	b.Fatalf("running, waiting and failed are %s, want %s", got, want)
}

func (b *bench) sql(statement string) {
	_, err := b.change(b.Context(), statement)
	b.ok(err)
}

func oneJobAKey(b *bench) {
	var stored atomic.Int32
	var adding sync.WaitGroup
	for i := range 40 {
		adding.Go(func() {
			if b.put(fmt.Sprint(i % 2)) {
				stored.Add(1)
			}
		})
	}
	adding.Wait()
	b.ok(b.Start(b.Context()))
	for range 2 {
		h := b.next()
		if string(h.Data) != "a\x00b" || h.Again {
			b.Errorf("got %+v", h.Turn)
		}
		h.end <- nil
	}
	b.await("0 0 0")
	if stored.Load() != 2 || b.put("0") {
		b.Errorf("%d of 40 were new, or a finished job's key was forgotten", stored.Load())
	}
}

func oneJobASubject(b *bench) {
	b.put("a")
	b.put("b")
	b.put("c")
	b.ok(b.Start(b.Context()))
	first, second, other := b.next(), b.next(), b.next()
	b.ok(first.Claim(b.Context(), "issue 1"))
	b.ok(other.Claim(b.Context(), "issue 2"))
	err := second.Claim(b.Context(), "issue 1")
	if !errors.Is(err, ErrBusy) {
		b.Fatalf("the second claim gave %v", err)
	}
	first.end <- nil
	b.await("2 0 0")
	second.end <- err
	if second = b.next(); second.Again {
		b.Error("waiting counted as an attempt")
	}
	b.ok(second.Claim(b.Context(), "issue 1"))
}

func beatingJobStays(b *bench) {
	b.Lease = 600 * time.Millisecond
	b.put("a")
	b.ok(b.river.Start(b.open)) // without the watcher
	h := b.next()
	b.sql(`UPDATE river_job SET attempted_at = ` + b.ago(5*time.Hour))
	for limit := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		ids, err := b.silent(b.Context(), time.Hour)
		if b.ok(err); len(ids) == 0 {
			break
		} else if time.Now().After(limit) {
			b.Fatal("the job does not beat")
		}
	}
	b.ok(b.rescue(b.Context(), time.Hour))
	if b.await("1 0 0"); h.ctx.Err() != nil || len(b.turns) > 0 {
		b.Error("the job was taken from a living worker")
	}
}

func silentJobMoves(b *bench) {
	b.put("a")
	b.ok(b.Start(b.Context()))
	cutOff := b.next()
	b.ok(cutOff.Claim(b.Context(), "issue 1"))
	b.sql(`UPDATE river_job SET attempted_at = ` + b.ago(time.Hour))
	var rescuers sync.WaitGroup
	for range 3 {
		rescuers.Go(func() {
			if err := b.rescue(b.Context(), time.Minute); err != nil {
				b.Error(err)
			}
		})
	}
	rescuers.Wait()
	successor := b.next()
	if b.ok(successor.Claim(b.Context(), "issue 1")); !successor.Again || successor.Number != 7 {
		b.Errorf("got %+v", successor.Turn)
	}

	// The first worker comes back. It learns of its loss, and what it reports changes nothing.
	lost := make(chan struct{})
	beating := &Queue{Options: Options{Lease: time.Millisecond, Log: b.Queue.Log}, database: b.database, open: b.open}
	defer beating.beat(cutOff.ID, func() { close(lost) })()
	<-lost
	cutOff.end <- errors.New("late")
	successor.end <- nil
	if b.await("0 0 0"); len(b.turns) > 0 || b.put("a") {
		b.Error("the job came once more")
	}
}

func draining(b *bench) {
	b.put("quick")
	b.put("slow")
	b.ok(b.Start(b.Context()))
	quick, slow := b.next(), b.next()
	drained := make(chan error)
	go func() { drained <- b.Drain(time.Hour) }()
	quick.end <- nil
	if b.await("1 0 0"); slow.ctx.Err() != nil {
		b.Error("the job was not given its time")
	}
	b.interrupt()
	b.ok(<-drained)
	b.put("late")
	b.await("0 2 0")
}

func failing(b *bench) {
	b.put("a")
	b.ok(b.Start(b.Context()))
	fail := func(err error) {
		b.next().end <- err
		for len(b.turns) == 0 { // skip the pause
			if counts, _ := b.Count(b.Context()); counts["failed"] > 0 {
				return
			}
			b.sql(`UPDATE river_job SET state = 'available', scheduled_at = ` + b.ago(time.Hour) + ` WHERE state IN ('retryable', 'available')`)
			time.Sleep(50 * time.Millisecond)
		}
	}
	fail(errors.New("the forge is down"))
	for range maxCostly {
		fail(Costly(errors.New("the push was rejected")))
	}
	entries, err := b.List(b.Context())
	if b.ok(err); len(entries) != 1 || entries[0].State != "failed" || entries[0].Error != "the push was rejected" || entries[0].Attempt != maxCostly+1 {
		b.Errorf("got %+v", entries)
	}
	if !b.put("a") {
		b.Error("a job that was given up cannot be delivered again")
	}
	b.ok(b.DropFailed(b.Context(), entries[0].Repo, entries[0].Number+1))
	b.await("1 0 1")
	b.ok(b.DropFailed(b.Context(), entries[0].Repo, entries[0].Number))
	b.await("1 0 0")
	b.next().end <- nil
}

func TestStoredForm(t *testing.T) {
	data, err := json.Marshal(args{formatVersion, Job{Key: "k", Repo: "octo/demo", Number: 7, What: "poll", Data: []byte("{}")}, true, 2})
	if want := `{"version":1,"key":"k","repo":"octo/demo","number":7,"what":"poll","data":"e30=","resumed":true,"deaths":2}`; err != nil || string(data) != want {
		t.Errorf("got %s, %v", data, err)
	}
}

func TestErrorsHoldNoPassword(t *testing.T) {
	for _, url := range []string{"mysql://ann:hunter2@db/x", "postgres://ann:hunter2@db:port/x", "host=db password=hunter2"} {
		_, err := Open(t.Context(), Options{URL: url, Workers: 1, Log: slog.New(slog.DiscardHandler)})
		if err == nil || strings.Contains(err.Error(), "hunter2") || !strings.Contains(err.Error(), "postgres://USER") {
			t.Errorf("%s: %v", url, err)
		}
	}
}
