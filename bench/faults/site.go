//go:build linux

package main

import (
	"context"
	"database/sql"
	_ "embed" // the workflow
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	_ "github.com/jackc/pgx/v5/stdlib" // the driver
	_ "modernc.org/sqlite"             // the driver

	"github.com/weft/weft/bench/internal/rig"
	"github.com/weft/weft/internal/testenv/pgtest"
)

//go:embed workflow.toml
var workflow string

//go:embed append.toml
var appending []byte

// site is one installation: a daemon, a Postgres, and a disk for the file target, temporary files and the data folder.
type site struct {
	weft, folder    string
	mounted         bool
	postgres        *pgtest.Server
	database, store *sql.DB // the same, if the store is in Postgres
	daemon          *rig.Daemon

	edition int           // of the sources
	held    editions      // by the targets, when the last run had ended
	usual   time.Duration // how long the last undisturbed run took
}

// newSite returns a site to close, even with an error.
func newSite(ctx context.Context, weft string, storeInPostgres, commitsTogether, ownDisk bool) (s *site, err error) {
	s = &site{weft: weft}
	if s.folder, err = os.MkdirTemp("", "faults"); err != nil {
		return s, err
	}
	if err := s.makeFolders(commitsTogether, ownDisk); err != nil {
		return s, err
	}
	if s.postgres, err = pgtest.New(); err != nil {
		return s, err
	}
	if s.database, err = sql.Open("pgx", s.postgres.URL); err != nil {
		return s, err
	}
	if _, err := s.database.Exec(createTables); err != nil {
		return s, err
	}
	s.store = s.database
	if !storeInPostgres {
		if s.store, err = sql.Open("sqlite", "file:"+s.path("disk/data/weft.db")+"?mode=ro&_pragma=busy_timeout(2000)"); err != nil {
			return s, err
		}
		s.store.SetMaxIdleConns(0) // an open connection would spare a restarted daemon SQLite's recovery
	}
	return s, s.serve(ctx)
}

func (s *site) makeFolders(commitsTogether, ownDisk bool) error {
	if err := os.Mkdir(s.path("disk"), 0o700); err != nil {
		return err
	}
	if ownDisk {
		if err := syscall.Mount("tmpfs", s.path("disk"), "tmpfs", 0, "size=24m"); err != nil {
			return fmt.Errorf("cannot mount a tmpfs to fill (%w); run as root, or leave disk out of -only", err)
		}
		s.mounted = true
	}
	text := workflow
	if commitsTogether {
		text = "commit = \"together\"\n" + text
	}
	return errors.Join(os.Mkdir(s.path("disk/tmp"), 0o700), os.Mkdir(s.path("disk/out"), 0o700), os.Mkdir(s.path("workflows"), 0o700),
		os.WriteFile(s.path("workflows/sync.toml"), []byte(text), 0o600), os.WriteFile(s.path("append.toml"), appending, 0o600))
}

func (s *site) path(name string) string { return filepath.Join(s.folder, name) }

func (s *site) serve(ctx context.Context) error {
	command := exec.Command(s.weft, "serve", "--data", s.path("disk/data"), "--memory", "256KiB")
	command.Dir, command.Env = s.folder, []string{"TMPDIR=" + s.path("disk/tmp"), "DATABASE=" + s.postgres.URL}
	if s.store == s.database {
		command.Env = append(command.Env, "WEFT_STORE="+s.postgres.URL)
	}
	var err error
	s.daemon, err = rig.Serve(ctx, command)
	return err
}

func (s *site) close(keepLogs bool) {
	if s.daemon != nil {
		s.daemon.Kill()
	}
	for _, db := range []*sql.DB{s.database, s.store} {
		if db != nil {
			db.Close()
		}
	}
	if s.postgres != nil {
		s.postgres.Remove()
	}
	if s.mounted {
		if err := syscall.Unmount(s.path("disk"), syscall.MNT_DETACH); err != nil {
			fmt.Printf("cannot unmount %s: %v\n", s.path("disk"), err)
		}
	}
	if keepLogs && s.daemon != nil {
		fmt.Println("the daemon's logs are kept in", s.folder)
	} else {
		_ = os.RemoveAll(s.folder)
	}
}
