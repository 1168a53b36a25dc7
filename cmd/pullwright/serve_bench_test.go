//go:build unix

package main

import (
	"net/http"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/pullwright/pullwright/internal/testing/fakegithub"
	"github.com/pullwright/pullwright/internal/testing/realpostgres"
)

// BenchmarkDeliveries sends the labels of 1,000 new issues to the real program, 50 at a time, while its worker waits for
// a model. Memory is the resident size: when it has been idle for five seconds, and after the last delivery.
func BenchmarkDeliveries(b *testing.B) {
	program := filepath.Join(b.TempDir(), "pullwright")
	if out, err := exec.Command("go", "build", "-o", program, ".").CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, out)
	}
	b.Run("sqlite", func(b *testing.B) { benchmarkDeliveries(b, program) })
	b.Run("postgres", func(b *testing.B) { benchmarkDeliveries(b, program, "--database", realpostgres.Start(b)) })
}

func benchmarkDeliveries(b *testing.B, program string, args ...string) {
	const deliveries, atOnce = 1000, 50
	r := newRig(b, "=== refiner hang always\n")
	r.program = program
	s := r.serve(b.TempDir(), args...)
	s.caughtUp()
	time.Sleep(5 * time.Second)
	idle := s.metric("process_resident_memory_bytes")
	s.deliver(r.labelled(), http.StatusAccepted)
	s.until("the worker is busy", func() bool { return r.modelCalls("refiner") == 1 })

	var times []time.Duration
	before := s.metric("process_cpu_seconds_total")
	for b.Loop() {
		b.StopTimer()
		events, taken := make(chan fakegithub.Event, deliveries), make(chan time.Duration, deliveries)
		for range deliveries {
			events <- r.labelled()
		}
		close(events)
		b.StartTimer()
		var senders sync.WaitGroup
		for range atOnce {
			senders.Go(func() {
				for e := range events {
					start := time.Now()
					s.deliver(e, http.StatusAccepted)
					taken <- time.Since(start)
				}
			})
		}
		senders.Wait()
		for range deliveries {
			times = append(times, <-taken)
		}
	}
	if waiting := s.metric(`pullwright_queue_jobs{state="waiting"}`); int(waiting) != len(times) {
		b.Errorf("%d deliveries left %v jobs", len(times), waiting)
	}
	slices.Sort(times)
	b.ReportMetric(times[len(times)/2].Seconds()*1000, "p50-ms")
	b.ReportMetric(times[len(times)*99/100].Seconds()*1000, "p99-ms")
	b.ReportMetric((s.metric("process_cpu_seconds_total")-before)*1000/float64(len(times)), "cpu-ms/delivery")
	b.ReportMetric(idle/1e6, "idle-MB")
	b.ReportMetric(s.metric("process_resident_memory_bytes")/1e6, "busy-MB")
}
