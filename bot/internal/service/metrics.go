package service

import (
	"context"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/pullwright/pullwright/bot/internal/queue"
	"github.com/pullwright/pullwright/internal/record"
)

// metrics need no token, so they name no repository, person or model.
type metrics struct {
	registry                                     *prometheus.Registry
	deliveries, polls, jobs, runs, calls, tokens *prometheus.CounterVec
	answering, running                           prometheus.Histogram
}

func newMetrics(q *queue.Queue) *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), queueSize{q})
	factory := promauto.With(registry)
	counter := func(name, help, label string, known ...string) *prometheus.CounterVec {
		c := factory.NewCounterVec(prometheus.CounterOpts{Name: "pullwright_" + name + "_total", Help: help}, []string{label})
		for _, value := range known { // a series that starts at 1 hides its first rise
			c.WithLabelValues(value)
		}
		return c
	}
	histogram := func(name, help string, buckets []float64) prometheus.Histogram {
		return factory.NewHistogram(prometheus.HistogramOpts{Name: "pullwright_" + name + "_seconds", Help: help, Buckets: buckets})
	}
	return &metrics{
		registry:   registry,
		deliveries: counter("deliveries", "Webhook deliveries.", "result", "queued", "bad_signature", "not_stored"),
		polls:      counter("polls", "Looks for changes on the forge.", "result", "ok", "error"),
		jobs:       counter("jobs", "Attempts at jobs.", "result", "done", "error", "interrupted"),
		runs:       counter("runs", "Jobs that advanced a run, by where they left it.", "outcome", string(record.Passed), string(record.Failed), string(record.Errored)),
		calls:      counter("model_calls", "Calls of a model.", "role"),
		tokens:     counter("model_tokens", "Tokens that models read and wrote.", "direction", "read", "written"),
		answering:  histogram("delivery", "Time to answer a delivery.", prometheus.DefBuckets),
		running:    histogram("run", "Time of a job that advanced a run.", prometheus.ExponentialBuckets(15, 2, 11)),
	}
}

func (m *metrics) handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{MaxRequestsInFlight: 4})
}

func (m *metrics) called(call record.Call) {
	m.calls.WithLabelValues(call.Role).Inc()
	m.tokens.WithLabelValues("read").Add(float64(max(call.Tokens.Read, 0)))
	m.tokens.WithLabelValues("written").Add(float64(max(call.Tokens.Written, 0)))
}

// queueSize asks the database at each scrape, and is absent while that is down.
type queueSize struct{ queue *queue.Queue }

var queueJobs = prometheus.NewDesc("pullwright_queue_jobs", "Jobs of all workers that are not done.", []string{"state"}, nil)

func (queueSize) Describe(to chan<- *prometheus.Desc) { to <- queueJobs }

func (c queueSize) Collect(to chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), checkTimeout)
	defer cancel()
	counts, _ := c.queue.Count(ctx)
	for state, n := range counts {
		to <- prometheus.MustNewConstMetric(queueJobs, prometheus.GaugeValue, float64(n), state)
	}
}
