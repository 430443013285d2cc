//go:build linux

package main

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/weft/weft/bench/internal/rig"
)

// byDaemon has a daemon make the runs.
type byDaemon struct {
	site   *site
	store  *sql.DB
	daemon *rig.Daemon
	runID  string
}

func (d *byDaemon) prepare(ctx context.Context) (err error) {
	s := d.site
	command := s.command("serve", "--data", s.path("disk/data"), "--memory", memory)
	if d.store == s.database {
		command.Env = append(command.Env, "WEFT_STORE="+s.postgres.URL)
	}
	d.daemon, err = rig.Serve(ctx, command)
	return err
}

func (d *byDaemon) start(ctx context.Context, format string) error {
	var queued struct{ ID string }
	err := d.call(ctx, http.MethodPost, "/runs", `{"params":{"format":"`+format+`"}}`, &queued)
	d.runID = queued.ID
	return err
}

func (d *byDaemon) latest() (r run, _ error) {
	if d.daemon.HasEnded() {
		return r, rig.ErrEnded
	}
	const query = `SELECT status, code, message, attempts, coalesce(started_at, 0), coalesce(ended_at, 0) FROM runs WHERE id = $1`
	err := d.store.QueryRow(query, d.runID).Scan(&r.status, &r.code, &r.message, &r.attempts, &r.started, &r.ended)
	return r, err
}

func (d *byDaemon) process() int { return d.daemon.Process.Pid }

func (d *byDaemon) kill() {
	if d.daemon != nil {
		d.daemon.Kill()
	}
}

func (d *byDaemon) stop(ctx context.Context) error { return d.daemon.Stop(ctx) }

func (d *byDaemon) state() (stored []byte, _ error) {
	err := d.store.QueryRow(`SELECT state FROM states`).Scan(&stored)
	return stored, err
}

func (d *byDaemon) isHeld(ctx context.Context) (bool, error) {
	var workflow struct{ Hold string }
	err := d.call(ctx, http.MethodGet, "", "", &workflow)
	return workflow.Hold != "", err
}

func (d *byDaemon) release(ctx context.Context, rows string) error {
	return d.call(ctx, http.MethodPost, "/release", `{"rows":"`+rows+`"}`, nil)
}

// call asks about the workflow until the daemon has found its store. The answer may be nil.
func (d *byDaemon) call(ctx context.Context, method, path, body string, answer any) error {
	token, err := os.ReadFile(d.site.path("disk/data/token"))
	if err != nil {
		return err
	}
	address := strings.TrimSuffix(d.daemon.Said("listening").URL, "/") + "/api/v1/workflows/sync" + path
	return rig.Await(ctx, "an answer from "+address, time.Minute, func() (bool, error) {
		request, err := http.NewRequestWithContext(ctx, method, address, strings.NewReader(body))
		if err != nil {
			return false, err
		}
		request.Header.Set("Authorization", "Bearer "+strings.TrimSpace(string(token)))
		request.Header.Set("Content-Type", "application/json")
		request.Header.Set("Idempotency-Key", fmt.Sprint(d.site.edition)) // so that asking again makes no second run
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
