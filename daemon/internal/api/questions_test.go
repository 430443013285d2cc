package api

import (
	"context"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/weft/weft/daemon/internal/config"
	"github.com/weft/weft/daemon/internal/ops"
	"github.com/weft/weft/daemon/internal/runner"
)

func TestAQuestionIsNotBlamedForAFailureOfTheStore(t *testing.T) {
	var logged strings.Builder
	log := slog.New(slog.NewTextHandler(&logged, nil))
	daemon, err := runner.Open(t.Context(), config.Config{Workflows: t.TempDir(), Data: t.TempDir()}, ops.Types, log)
	if err != nil {
		t.Fatal(err)
	}
	handler := newHandler(t.Context(), daemon, new(snapshots), "token", []string{"example.com"}, log)
	if err := daemon.Close(); err != nil {
		t.Fatal(err)
	}
	request, reply := httptest.NewRequest(http.MethodPost, prefix+"/workflows/w/preview", strings.NewReader(`{"node": "a"}`)), httptest.NewRecorder()
	request.Header.Set("Authorization", "Bearer token")
	handler.ServeHTTP(reply, request)
	const cause = "database is closed"
	if reply.Code != http.StatusServiceUnavailable || strings.Contains(reply.Body.String(), cause) || !strings.Contains(logged.String(), cause) {
		t.Error(reply.Code, reply.Body, logged.String())
	}
}

func TestAQuestionThatTakesTooLongIsToldTheLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		routes := http.NewServeMux()
		a := &api{API: humago.New(routes, huma.DefaultConfig("weft", "1")), questions: make(chan struct{}, 1)}
		route(a, huma.Operation{Method: http.MethodGet, Path: "/slow", Middlewares: huma.Middlewares{a.takeTurn}},
			func(ctx context.Context, _ *struct{}) (string, error) {
				<-ctx.Done()
				return "", unanswered(ctx.Err())
			})
		reply := httptest.NewRecorder()
		routes.ServeHTTP(reply, httptest.NewRequest(http.MethodGet, prefix+"/slow", nil))
		if reply.Code != http.StatusUnprocessableEntity || !strings.Contains(reply.Body.String(), "gives a question 5 minutes") {
			t.Error(reply.Code, reply.Body)
		}
	})
}
