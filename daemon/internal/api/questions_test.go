package api

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/weft/weft/daemon/internal/config"
	"github.com/weft/weft/daemon/internal/ops"
	"github.com/weft/weft/daemon/internal/runner"
	"github.com/weft/weft/daemon/internal/service"
)

func TestAQuestionIsNotBlamedForAFailureOfTheStore(t *testing.T) {
	var logged strings.Builder
	log := slog.New(slog.NewTextHandler(&logged, nil))
	daemon, err := runner.Open(t.Context(), config.Config{Workflows: t.TempDir(), Data: t.TempDir()}, ops.Types, nil, log)
	if err != nil {
		t.Fatal(err)
	}
	handler := newHandler(t.Context(), daemon, service.New(service.Parts{Store: daemon.Store}), "token", config.OIDC{}, []string{"example.com"}, log)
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
