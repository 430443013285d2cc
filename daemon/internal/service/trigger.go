package service

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/weft/weft/daemon/internal/schedule"
	"github.com/weft/weft/daemon/internal/store"
	"github.com/weft/weft/daemon/internal/workflow"
)

// Input is what a user gives a run.
type Input struct {
	Params      map[string]string
	ScheduledAt time.Time // zero for now
	// InScheduleZone takes the date and time that ScheduledAt shows to be those of the schedule's zone.
	InScheduleZone bool
	Rows           []byte // as [workflow.TriggerRows] gives them
}

func (in Input) isEmpty() bool {
	return len(in.Params) == 0 && in.ScheduledAt.IsZero() && len(in.Rows) == 0
}

// Trigger queues a run by hand. A repeat with the same key, if there is one, gives the first request's run.
func (s Service) Trigger(ctx context.Context, name string, in Input, key string) (run store.Run, err error) {
	if in.InScheduleZone {
		if in.ScheduledAt, err = s.inScheduleZone(ctx, name, in.ScheduledAt); err != nil {
			return run, err
		}
	}
	if err := s.vet(ctx, name, in); err != nil {
		return run, err
	}
	run, _, err = s.trigger(ctx, store.Request{
		Workflow: name, StartedBy: store.ByHand, ScheduledAt: in.ScheduledAt, Key: key,
		Input: store.Input{Params: in.Params, Untrusted: !s.actor.Trusted, Rows: in.Rows},
	})
	return run, err
}

func (s Service) trigger(ctx context.Context, request store.Request) (_ store.Run, repeated bool, _ error) {
	run, repeated, err := s.store.Trigger(ctx, request)
	if !repeated {
		err = s.record(ctx, err, store.Activity{Action: "run", Workflow: request.Workflow, Run: run.ID})
	}
	return run, repeated, err
}

func (s Service) inScheduleZone(ctx context.Context, name string, wallClock time.Time) (time.Time, error) {
	w, err := s.store.Workflow(ctx, name)
	if err != nil || w.Schedule == nil {
		return wallClock, err
	}
	zone, err := time.LoadLocation(w.Schedule.Timezone)
	if err != nil {
		return wallClock, err
	}
	return schedule.Instant(wallClock, zone), nil
}

// vet refuses parameters that could only make a run fail. A command may lack the daemon's secrets, plugins and
// variables, so a mistake that the defaults have too is not held against the request.
func (s Service) vet(ctx context.Context, name string, in Input) error {
	if len(in.Params) == 0 {
		return nil
	}
	w, err := s.runnable(ctx, name)
	if err != nil {
		return err
	}
	if err := w.CheckParams(in.Params); err != nil {
		return invalid(err)
	}
	options := s.loadOptions(name, s.types())
	options.Env, options.Secrets.Pretend = w.Env, true
	options.Params, options.Untrusted, options.TriggerRows, options.LastSuccessAt = in.Params, !s.actor.Trusted, in.Rows, w.LastSuccessAt
	if !in.ScheduledAt.IsZero() {
		options.ScheduledAt = in.ScheduledAt
	}
	loaded, findings := workflow.Load(s.path(name), []byte(w.Source), options)
	if loaded != nil {
		return nil
	}
	options.Params = nil
	_, anyway := workflow.Load(s.path(name), []byte(w.Source), options)
	findings = slices.DeleteFunc(findings, func(f workflow.Finding) bool {
		return f.Warning || slices.ContainsFunc(anyway, func(other workflow.Finding) bool {
			return !other.Warning && other.Line == f.Line && other.Column == f.Column
		})
	})
	if len(findings) > 0 {
		return store.Refuse(store.ErrInvalid, "the workflow cannot run with these parameters:\n%s", findings)
	}
	return nil
}

func (s Service) runnable(ctx context.Context, name string) (WorkflowWithSource, error) {
	w, err := s.Workflow(ctx, name)
	if err == nil {
		err = w.CheckRunnable()
	}
	return w, err
}

// Backfill queues a run for each of the times, of a text that must be the version in force. The first run sees since
// as the last success.
func (s Service) Backfill(ctx context.Context, name string, text []byte, params map[string]string, since time.Time, times []time.Time) ([]store.Run, error) {
	w, err := s.store.Workflow(ctx, name)
	if err != nil {
		return nil, err
	}
	if !w.Has(text) {
		return nil, store.Refuse(store.ErrInvalid, "the daemon has another version of %s.toml; put this one in its workflows folder first", name)
	}
	if err := s.vet(ctx, name, Input{Params: params}); err != nil {
		return nil, err
	}
	runs, err := s.store.Backfill(ctx, name, store.Input{Params: params, Untrusted: !s.actor.Trusted, Since: since}, times)
	return runs, s.record(ctx, err, store.Activity{Action: "backfill", Workflow: name, Detail: fmt.Sprintf("%d runs", len(runs))})
}

// Delivery is what a webhook's sender has sent.
type Delivery struct {
	Rows []byte
	Key  string
	// IsEvent means that Key is the sender's id for an event, which may come again with another body.
	IsEvent bool
}

// Deliver queues a webhook's run, or returns the one that has the key. The caller has checked [Service.WebhookSecret].
func (s Service) Deliver(ctx context.Context, name string, d Delivery) (_ store.Run, repeated bool, _ error) {
	return s.trigger(ctx, store.Request{Workflow: name, StartedBy: store.ByWebhook, Key: d.Key, IsDelivery: d.IsEvent, Input: store.Input{Rows: d.Rows}})
}

// WebhookSecret returns "" if there is no such webhook.
func (s Service) WebhookSecret(ctx context.Context, name string) (string, error) {
	w, err := s.store.Workflow(ctx, name)
	if errors.Is(err, store.ErrNotFound) || (err == nil && w.Triggers.Webhook == nil) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	secret, _ := s.secrets().Lookup(w.Triggers.Webhook.SecretName) // one that is not set was logged with the workflow
	return secret, nil
}
