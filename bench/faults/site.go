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

	"github.com/weft/weft/internal/testenv/sshtest"
	"golang.org/x/crypto/ssh"

	_ "github.com/jackc/pgx/v5/stdlib" // the driver
	_ "modernc.org/sqlite"             // the driver

	"github.com/weft/weft/internal/testenv/pgtest"
)

//go:embed workflow.toml
var workflow string

//go:embed append.toml
var appending []byte

const workflowFile, memory = "workflows/sync.toml", "256KiB"

// setup is what tells one site from another.
type setup struct {
	store           string // "sqlite" or "postgres", or empty if weft run makes the runs
	commitsTogether bool
}

// site is one installation: a daemon or none, a Postgres, an SFTP server, and a disk for the file targets, temporary
// files and weft's own data.
type site struct {
	weft, folder string
	mounted      bool
	postgres     *pgtest.Server
	sftp         *sshtest.Server
	database     *sql.DB
	sqlite       *sql.DB // the daemon's store, if that is not in Postgres
	runner       runner

	done    int           // the last edition that weft will not read again
	edition int           // of the sources
	held    editions      // by the targets, when the last run had ended
	usual   time.Duration // how long the last undisturbed run took
}

// newSite returns a site to close, even with an error.
func newSite(ctx context.Context, weft string, with setup, ownDisk bool) (s *site, err error) {
	s = &site{weft: weft}
	if s.folder, err = os.MkdirTemp("", "faults"); err != nil {
		return s, err
	}
	if err := s.makeFolders(with.commitsTogether, ownDisk); err != nil {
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
	if s.sftp, err = sshtest.New(s.path("sshd"), s.path("server")); err != nil {
		return s, err
	}
	switch with.store {
	case "postgres":
		s.runner = &byDaemon{site: s, store: s.database}
	case "sqlite":
		if s.sqlite, err = sql.Open("sqlite", "file:"+s.path("disk/data/weft.db")+"?mode=ro&_pragma=busy_timeout(2000)"); err != nil {
			return s, err
		}
		s.sqlite.SetMaxIdleConns(0) // an open connection would spare a restarted daemon SQLite's recovery
		s.runner = &byDaemon{site: s, store: s.sqlite}
	default:
		s.runner = &byCommand{site: s}
		if err := os.Symlink(s.path("disk/state"), s.path("workflows/.weft-state")); err != nil {
			return s, err
		}
	}
	return s, s.runner.prepare(ctx)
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
	for _, folder := range []string{"disk/tmp", "disk/out", "disk/state", "workflows", "sshd", "server/inbox"} {
		if err := os.MkdirAll(s.path(folder), 0o700); err != nil {
			return err
		}
	}
	return errors.Join(os.WriteFile(s.path(workflowFile), []byte(text), 0o600), os.WriteFile(s.path("append.toml"), appending, 0o600))
}

func (s *site) path(name string) string { return filepath.Join(s.folder, name) }

func (s *site) command(arguments ...string) *exec.Cmd {
	command := exec.Command(s.weft, arguments...)
	command.Dir, command.Env = s.folder, []string{
		"TMPDIR=" + s.path("disk/tmp"), "DATABASE=" + s.postgres.URL,
		"SERVER=" + s.sftp.Origin, "PRIVATE_KEY=" + s.sftp.PrivateKey, "HOST_KEY=" + ssh.FingerprintSHA256(s.sftp.HostKeys[0]),
	}
	return command
}

func (s *site) close(keepLogs bool) {
	if s.runner != nil {
		s.runner.kill()
	}
	for _, db := range []*sql.DB{s.database, s.sqlite} {
		if db != nil {
			db.Close()
		}
	}
	if s.sftp != nil {
		s.sftp.Stop()
	}
	if s.postgres != nil {
		s.postgres.Remove()
	}
	if s.mounted {
		if err := syscall.Unmount(s.path("disk"), syscall.MNT_DETACH); err != nil {
			fmt.Printf("cannot unmount %s: %v\n", s.path("disk"), err)
		}
	}
	if keepLogs && s.runner != nil {
		fmt.Println("the logs are kept in", s.folder)
	} else {
		_ = os.RemoveAll(s.folder)
	}
}
