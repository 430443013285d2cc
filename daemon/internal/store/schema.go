package store

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/riverqueue/river/rivermigrate"
)

// migrations[n] takes a store from format n to format n+1. One that has been released never changes.
// Times are milliseconds since 1970. A word in braces is the dialect's to spell.
var migrations = []string{`
CREATE TABLE weft_format (version INTEGER NOT NULL);
INSERT INTO weft_format VALUES (0);

CREATE TABLE sources (
	hash       TEXT PRIMARY KEY,
	text       TEXT NOT NULL,
	adopted_at BIGINT NOT NULL
);
CREATE TABLE workflows (
	name            TEXT PRIMARY KEY,
	source          TEXT NOT NULL DEFAULT '',
	outline         TEXT NOT NULL DEFAULT '{}',
	problem         TEXT NOT NULL DEFAULT '',
	paused          BOOLEAN NOT NULL DEFAULT FALSE,
	removed_at      BIGINT,
	due_at          BIGINT,
	last_success_at BIGINT,
	state           {bytes}
);
CREATE INDEX workflows_due ON workflows (due_at) WHERE removed_at IS NULL;
CREATE TABLE followers (
	leader   TEXT NOT NULL,
	status   TEXT NOT NULL,
	workflow TEXT NOT NULL,
	PRIMARY KEY (leader, status, workflow)
);
CREATE TABLE arrivals (
	workflow TEXT NOT NULL,
	version  TEXT NOT NULL,
	seen_at  BIGINT NOT NULL,
	PRIMARY KEY (workflow, version)
);
CREATE TABLE runs (
	seq             {serial},
	id              TEXT NOT NULL UNIQUE,
	workflow        TEXT NOT NULL,
	started_by      TEXT NOT NULL,
	cause           TEXT NOT NULL,
	idempotency_key TEXT,
	status          TEXT NOT NULL,
	scheduled_at    BIGINT NOT NULL,
	created_at      BIGINT NOT NULL,
	changed_at      BIGINT NOT NULL,
	started_at      BIGINT,
	ended_at        BIGINT,
	bytes           BIGINT NOT NULL,
	job             BIGINT,
	lease_until     BIGINT,
	worker          TEXT NOT NULL DEFAULT '',
	attempts        INTEGER NOT NULL DEFAULT 0,
	interruptions   INTEGER NOT NULL DEFAULT 0,
	cancel_asked    BOOLEAN NOT NULL DEFAULT FALSE,
	acting_nodes    TEXT NOT NULL DEFAULT '',
	code            TEXT NOT NULL DEFAULT '',
	message         TEXT NOT NULL,
	source          TEXT NOT NULL,
	params          TEXT NOT NULL,
	progress        TEXT,
	nodes           TEXT,
	input           TEXT NOT NULL,
	trigger_rows    {bytes}
);
CREATE UNIQUE INDEX runs_once ON runs (workflow, scheduled_at) WHERE started_by = 'schedule';
CREATE UNIQUE INDEX runs_keyed ON runs (workflow, idempotency_key) WHERE idempotency_key IS NOT NULL;
CREATE INDEX runs_of_workflow ON runs (workflow, seq);
CREATE INDEX runs_unfinished ON runs (workflow, seq) WHERE ended_at IS NULL;
CREATE INDEX runs_ended ON runs (ended_at, bytes) WHERE ended_at IS NOT NULL;
CREATE INDEX runs_leased ON runs (lease_until) WHERE lease_until IS NOT NULL;
CREATE INDEX runs_changed ON runs (changed_at);
CREATE TABLE logs (
	seq   {serial},
	run   BIGINT NOT NULL REFERENCES runs (seq) ON DELETE CASCADE,
	lines TEXT NOT NULL
);
CREATE INDEX logs_of_run ON logs (run, seq);
CREATE TABLE workers (
	name     TEXT PRIMARY KEY,
	up_since BIGINT NOT NULL,
	seen_at  BIGINT NOT NULL
)`, `
CREATE TABLE settings (
	env        TEXT NOT NULL,
	alert      TEXT NOT NULL,
	uncovering BOOLEAN NOT NULL
);
INSERT INTO settings VALUES ('', '', FALSE);
CREATE TABLE states (
	workflow        TEXT NOT NULL,
	env             TEXT NOT NULL,
	scope           TEXT NOT NULL,
	last_success_at BIGINT,
	hold            TEXT NOT NULL DEFAULT '',
	has_offers      BOOLEAN NOT NULL DEFAULT FALSE,
	state           {bytes},
	notes           {bytes},
	shapes          {bytes},
	handover        {bytes},
	PRIMARY KEY (workflow, env, scope)
);
CREATE INDEX states_waiting ON states (workflow, env) WHERE hold <> '' OR has_offers;
INSERT INTO states (workflow, env, scope, last_success_at, state) SELECT name, '', '', last_success_at, state FROM workflows;
ALTER TABLE workflows DROP COLUMN state;
ALTER TABLE workflows DROP COLUMN last_success_at;
ALTER TABLE workflows ADD COLUMN deadline_since BIGINT;
ALTER TABLE workflows ADD COLUMN deadline_at BIGINT;
ALTER TABLE workflows ADD COLUMN late_since BIGINT;
CREATE INDEX workflows_deadline ON workflows (deadline_at) WHERE removed_at IS NULL;
ALTER TABLE runs ADD COLUMN env TEXT NOT NULL DEFAULT '';
ALTER TABLE runs ADD COLUMN scope TEXT NOT NULL DEFAULT '';
ALTER TABLE runs ADD COLUMN shares_scope BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE runs ADD COLUMN concurrency INTEGER NOT NULL DEFAULT 1;
CREATE INDEX runs_for_rows ON runs (workflow, seq) WHERE ended_at IS NULL AND scope <> '';
CREATE INDEX runs_in_line ON runs (workflow, seq) WHERE ended_at IS NULL AND scope = '';
CREATE INDEX runs_called ON runs (cause) WHERE started_by = 'call';
CREATE TABLE credentials (
	hash       TEXT PRIMARY KEY,
	kind       TEXT NOT NULL,
	name       TEXT NOT NULL,
	grants     TEXT NOT NULL,
	parent     TEXT NOT NULL,
	created_at BIGINT NOT NULL,
	expires_at BIGINT
);
CREATE UNIQUE INDEX credentials_tokens ON credentials (name) WHERE kind = 'token';
CREATE TABLE activity (
	seq         {serial},
	happened_at BIGINT NOT NULL,
	actor       TEXT NOT NULL,
	action      TEXT NOT NULL,
	workflow    TEXT NOT NULL,
	run         TEXT NOT NULL,
	detail      TEXT NOT NULL
);
CREATE INDEX activity_of_workflow ON activity (workflow, seq);
CREATE INDEX activity_at ON activity (happened_at);
ALTER TABLE arrivals ADD COLUMN path TEXT NOT NULL DEFAULT '';
ALTER TABLE arrivals ADD COLUMN digest TEXT NOT NULL DEFAULT '';
CREATE INDEX arrivals_at ON arrivals (workflow, path)`}

// NewerFormatError refuses a store that a later weft has written.
type NewerFormatError struct{ format int }

func (e NewerFormatError) Error() string {
	return fmt.Sprintf("the store has format %d, and this weft knows only up to %d; use the newer weft that wrote it", e.format, len(migrations))
}

// format is 0 for an empty database.
func (s *Store) format(ctx context.Context) (format int, _ error) {
	var exists bool
	if _, err := s.get(ctx, s.dialect.hasFormat, nil, &exists); err != nil || !exists {
		return 0, err
	}
	_, err := s.get(ctx, `SELECT version FROM weft_format`, nil, &format)
	if err == nil && format > len(migrations) {
		err = NewerFormatError{format}
	}
	return format, err
}

// migrate takes each step whole or not at all. Its caller keeps other daemons from doing the same.
func (s *Store) migrate(ctx context.Context) error {
	format, err := s.format(ctx)
	for found := format; err == nil && format < len(migrations); format++ {
		err = s.transactSlowly(ctx, func(tx *transaction) error {
			statements := fmt.Sprintf("%s; UPDATE weft_format SET version = %d", migrations[format], format+1)
			if found == 1 && format == 1 { // that weft looked into no subfolder
				statements += "; UPDATE settings SET uncovering = TRUE"
			}
			return tx.exec(ctx, statements)
		})
	}
	if err != nil {
		return err
	}
	migrator, err := rivermigrate.New(s.driver, &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
	if err == nil {
		_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
	}
	return err
}
