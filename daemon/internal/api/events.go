package api

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/sse"

	"github.com/weft/weft/daemon/internal/service"
	"github.com/weft/weft/daemon/internal/store"
)

const (
	mostStreams = 32
	// keepAliveInterval is short enough for a proxy not to close a quiet stream.
	keepAliveInterval = 15 * time.Second
)

func (a *api) addEvents() {
	sse.Register(a, huma.Operation{
		OperationID: "followRuns", Method: http.MethodGet, Path: prefix + "/events", Summary: "Each run, as it is made and as it changes",
		Middlewares: huma.Middlewares{a.admitStream},
	}, map[string]any{"run": store.Run{}}, func(ctx context.Context, _ *struct{}, send sse.Sender) {
		a.stream(ctx, send, func(ctx context.Context, send sse.Sender) error {
			return a.as(ctx).FollowRuns(ctx, func() { _ = send.Comment("following") }, func(run store.Run) error { return send.Data(run) })
		})
	})
	sse.Register(a, huma.Operation{
		OperationID: "followRun", Method: http.MethodGet, Path: prefix + "/runs/{id}/events", Summary: "One run and its log, until it ends",
		Middlewares: huma.Middlewares{a.admitStream, a.requireRun},
	}, map[string]any{"run": store.Run{}, "log": store.LogLine{}}, func(ctx context.Context, in *byID, send sse.Sender) {
		a.stream(ctx, send, func(ctx context.Context, send sse.Sender) error {
			return a.as(ctx).FollowRun(ctx, in.ID, func(run store.Run, lines []store.LogLine) error {
				for _, line := range lines {
					if err := send.Data(line); err != nil {
						return err
					}
				}
				return send.Data(run)
			})
		})
	})
}

// These two refuse before a stream has begun, while it can still have a status.

func (a *api) admitStream(ctx huma.Context, next func(huma.Context)) {
	select {
	case a.streams <- struct{}{}:
		defer func() { <-a.streams }()
		next(ctx)
	default:
		_ = huma.WriteErr(a, ctx, http.StatusTooManyRequests, fmt.Sprintf("%d streams of events are open already", mostStreams))
	}
}

func (a *api) requireRun(ctx huma.Context, next func(huma.Context)) {
	if _, err := a.as(ctx.Context()).FindRun(ctx.Context(), ctx.Param("id")); err != nil {
		refusal := a.explain(ctx.Context(), err)
		_ = huma.WriteErr(a, ctx, refusal.GetStatus(), refusal.Error())
		return
	}
	next(ctx)
}

func (a *api) stream(ctx context.Context, send sse.Sender, follow func(context.Context, sse.Sender) error) {
	var sending sync.Mutex
	checkedAt := time.Now()
	inTurn := sse.Sender(func(message sse.Message) error {
		sending.Lock()
		defer sending.Unlock()
		if time.Since(checkedAt) > time.Second {
			if checkedAt = time.Now(); !a.isStillSignedIn(context.WithoutCancel(ctx)) {
				return service.ErrUnknown
			}
		}
		return send(message)
	})
	ctx, stop := context.WithCancel(ctx)
	defer context.AfterFunc(a.serving, stop)()
	var following sync.WaitGroup
	following.Go(func() {
		defer stop()
		_ = follow(ctx, inTurn) // the stream just ends, and a client that wants more asks again
	})
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case <-time.After(keepAliveInterval):
		}
		if inTurn.Comment("") != nil { // it also renews the deadline for the stream's end
			stop()
		}
	}
	following.Wait()
}
