package api

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/weft/weft/daemon/internal/runner"
	"github.com/weft/weft/daemon/internal/service"
	"github.com/weft/weft/daemon/internal/store"
)

func newMetrics(daemon *runner.Runner, actions service.Service) http.Handler {
	ended := prometheus.NewCounterVec(prometheus.CounterOpts{Name: "weft_runs_total", Help: "Runs that this daemon saw to their end."}, []string{"workflow", "status"})
	buckets := prometheus.ExponentialBuckets(0.0625, 4, 10)
	duration := prometheus.NewHistogram(prometheus.HistogramOpts{Name: "weft_run_duration_seconds", Help: "How long their last attempts took.", Buckets: buckets})
	wait := prometheus.NewHistogram(prometheus.HistogramOpts{Name: "weft_run_wait_seconds", Help: "How long first attempts were queued.", Buckets: buckets})
	daemon.Ended = func(run store.Run) {
		if run.Attempts == 1 {
			wait.Observe(run.StartedAt.Sub(run.CreatedAt).Seconds())
		}
		if run.HasEnded() {
			ended.WithLabelValues(strings.ToValidUTF8(run.Workflow, "\uFFFD"), run.Status).Inc()
			duration.Observe(run.EndedAt.Sub(run.StartedAt).Seconds())
		}
	}
	registry := prometheus.NewRegistry()
	registry.MustRegister(ended, duration, wait, storeMetrics{actions},
		collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{})
}

// storeMetrics are read from the store at each scrape, so every daemon that shares it gives the same.
type storeMetrics struct{ service service.Service }

// Describe names none, which makes this a collector whose metrics are not declared ahead.
func (storeMetrics) Describe(chan<- *prometheus.Desc) {}

func (m storeMetrics) Collect(metrics chan<- prometheus.Metric) {
	gauge := func(name, help string, labels ...string) func(float64, ...string) {
		description := prometheus.NewDesc(name, help, labels, nil)
		return func(value float64, labels ...string) {
			metrics <- prometheus.MustNewConstMetric(description, prometheus.GaugeValue, value, labels...)
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	status, err := m.service.Status(ctx)
	gauge("weft_store_up", "Whether the store answered.")(oneIf(err == nil))
	if err != nil {
		return
	}
	gauge("weft_workers", "Daemons that share the store and are alive.")(float64(len(status.Workers)))
	gauge("weft_runs_queued", "Runs that wait for their turn, a worker or a retry.")(float64(status.Queued))
	gauge("weft_runs_running", "Runs in progress.")(float64(status.Running))
	paused := gauge("weft_workflow_paused", "Whether the workflow is paused.", "workflow")
	held := gauge("weft_workflow_held", "Whether the workflow is held, so that its runs fail until it is released.", "workflow")
	invalid := gauge("weft_workflow_invalid", "Whether the workflow's file is invalid.", "workflow")
	late := gauge("weft_workflow_late", "Whether the workflow has missed a deadline, and not succeeded since.", "workflow")
	behind := gauge("weft_workflow_behind", "Whether the workflow's runs fall due faster than they end.", "workflow")
	waiting := gauge("weft_workflow_waiting_runs", "The workflow's queued runs.", "workflow")
	lastSuccess := gauge("weft_workflow_last_success_timestamp_seconds", "The scheduled time of the latest run that succeeded, or 0.", "workflow")
	for _, w := range status.Workflows {
		paused(oneIf(w.Paused), w.Name)
		held(oneIf(w.Hold != ""), w.Name)
		invalid(oneIf(w.Problem != ""), w.Name)
		late(oneIf(w.Late), w.Name)
		behind(oneIf(w.Behind), w.Name)
		waiting(float64(w.Waiting), w.Name)
		lastSuccess(float64(max(w.LastSuccessAt.Unix(), 0)), w.Name)
	}
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
