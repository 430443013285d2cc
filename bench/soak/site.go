//go:build linux

package main

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	_ "github.com/jackc/pgx/v5/stdlib" // the driver
	_ "modernc.org/sqlite"             // the driver

	"github.com/weft/weft/bench/internal/rig"
	"github.com/weft/weft/internal/testenv/pgtest"
)

// site is one trial's installation: a folder, a store, and the daemons that were started on them.
type site struct {
	folder   string
	postgres *pgtest.Server // nil on SQLite
	db       *sql.DB        // only ever read
	breached atomic.Bool

	mu      sync.Mutex
	daemons []*daemon
}

func newSite() (_ *site, err error) {
	s := &site{}
	if s.folder, err = os.MkdirTemp("", "soak"); err != nil {
		return nil, err
	}
	for _, name := range []string{"workflows", "targets", "tmp"} {
		err = errors.Join(err, os.Mkdir(s.path(name), 0o700))
	}
	if err == nil && *store == "sqlite" {
		s.db, err = sql.Open("sqlite", "file:"+s.path("data", "weft.db")+"?mode=ro&_pragma=busy_timeout(2000)")
	} else if err == nil {
		if s.postgres, err = pgtest.New(); err == nil {
			s.db, err = sql.Open("pgx", s.postgres.URL)
		}
	}
	if err != nil {
		s.close()
		return nil, err
	}
	// An open connection would spare a restarted daemon SQLite's recovery.
	if s.postgres == nil {
		s.db.SetMaxIdleConns(0)
	}
	return s, nil
}

func (s *site) close() {
	for _, d := range s.daemons {
		d.Kill()
	}
	if s.db != nil {
		s.db.Close()
	}
	if s.postgres != nil {
		s.postgres.Remove()
	}
	if s.breached.Load() {
		fmt.Println("the daemons' logs are kept in", s.folder)
	} else {
		_ = os.RemoveAll(s.folder)
	}
}

func (s *site) require(holds bool, breach string, args ...any) {
	if !holds {
		s.breached.Store(true)
		fmt.Printf("BREACH: "+breach+"\n", args...)
	}
}

func (s *site) path(names ...string) string { return filepath.Join(s.folder, filepath.Join(names...)) }

func (s *site) command(args ...string) *exec.Cmd {
	command := exec.Command(*weft, append(args, "--data", s.path("data"))...)
	command.Dir, command.Env = s.folder, []string{"TMPDIR=" + s.path("tmp")}
	if s.postgres != nil {
		command.Env = append(command.Env, "WEFT_STORE="+s.postgres.URL)
	}
	return command
}

func (s *site) count(query string) (n int, _ error) {
	err := s.db.QueryRow(query).Scan(&n)
	return n, err
}

func (s *site) awaitCount(ctx context.Context, what string, limit time.Duration, query string, want int) error {
	return rig.Await(ctx, what, limit, func() (bool, error) {
		n, err := s.count(query)
		return n == want, err
	})
}

const countUnfinished = `SELECT count(*) FROM runs WHERE ended_at IS NULL`

type run struct {
	ID, Workflow, Status, Code, Message string
	ScheduledAt, StartedAt, EndedAt     time.Time
	Attempts                            int
}

// runs returns the history as a user gets it, the latest first.
func (s *site) runs() (runs []run, _ error) {
	command := s.command("runs", "--json")
	command.Stderr = os.Stderr
	output, err := command.Output()
	if err == nil {
		err = json.Unmarshal(output, &runs)
	}
	return runs, err
}

// requireSuccess returns how many runs have each status and code.
func (s *site) requireSuccess(runs []run) map[string]int {
	outcomes := map[string]int{}
	for _, r := range runs {
		outcome := r.Status
		if r.Code != "" {
			outcome += "/" + r.Code
		}
		outcomes[outcome]++
		s.require(r.Status == "succeeded" || outcomes[outcome] > 3, "run %s of %s is %s: %s", r.ID, r.Workflow, outcome, r.Message)
	}
	return outcomes
}
