//go:build linux

package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/weft/weft/bench/internal/rig"
)

// run is what the store says of one. Its times are in Unix milliseconds, and 0 until they have come.
type run struct {
	status, code, message string
	attempts              int
	started, ended        int64
}

// trigger queues a run over the API, and returns its id.
func (s *site) trigger(ctx context.Context, format string) (string, error) {
	var queued struct{ ID string }
	err := s.call(ctx, http.MethodPost, "/runs", `{"params":{"format":"`+format+`"}}`, &queued)
	return queued.ID, err
}

// call asks about the workflow until the daemon has found its store. The answer may be nil.
func (s *site) call(ctx context.Context, method, path, body string, answer any) error {
	token, err := os.ReadFile(s.path("disk/data/token"))
	if err != nil {
		return err
	}
	address := strings.TrimSuffix(s.daemon.Said("listening").URL, "/") + "/api/v1/workflows/sync" + path
	return rig.Await(ctx, "an answer from "+address, time.Minute, func() (bool, error) {
		request, err := http.NewRequestWithContext(ctx, method, address, strings.NewReader(body))
		if err != nil {
			return false, err
		}
		request.Header.Set("Authorization", "Bearer "+strings.TrimSpace(string(token)))
		request.Header.Set("Content-Type", "application/json")
		request.Header.Set("Idempotency-Key", fmt.Sprint(s.edition)) // so that asking again makes no second run
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return false, err
		}
		defer response.Body.Close()
		text, err := io.ReadAll(response.Body)
		if err == nil && (response.StatusCode >= 300 || (answer != nil && json.Unmarshal(text, answer) != nil)) {
			err = fmt.Errorf("it answered %s: %s", response.Status, text)
		}
		return true, err
	})
}

func (s *site) lookUp(id string) (r run, _ error) {
	const query = `SELECT status, code, message, attempts, coalesce(started_at, 0), coalesce(ended_at, 0) FROM runs WHERE id = $1`
	err := s.store.QueryRow(query, id).Scan(&r.status, &r.code, &r.message, &r.attempts, &r.started, &r.ended)
	return r, err
}

func (r run) hasStarted() bool { return r.started > 0 }
func (r run) hasEnded() bool   { return r.ended > 0 }

func (s *site) awaitRun(ctx context.Context, id string, reached func(run) bool) (r run, _ error) {
	err := rig.Await(ctx, "run "+id, 2*time.Minute, func() (_ bool, err error) {
		r, err = s.lookUp(id)
		return reached(r) || s.daemon.HasEnded(), err
	})
	if s.daemon.HasEnded() {
		err = rig.ErrEnded
	}
	return r, err
}
