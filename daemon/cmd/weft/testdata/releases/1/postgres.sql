SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE TYPE public.river_job_state AS ENUM (
    'available',
    'cancelled',
    'completed',
    'discarded',
    'pending',
    'retryable',
    'running',
    'scheduled'
);
CREATE FUNCTION public.river_job_state_in_bitmask(bitmask bit, state public.river_job_state) RETURNS boolean
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT CASE state
        WHEN 'available' THEN get_bit(bitmask, 7)
        WHEN 'cancelled' THEN get_bit(bitmask, 6)
        WHEN 'completed' THEN get_bit(bitmask, 5)
        WHEN 'discarded' THEN get_bit(bitmask, 4)
        WHEN 'pending'   THEN get_bit(bitmask, 3)
        WHEN 'retryable' THEN get_bit(bitmask, 2)
        WHEN 'running'   THEN get_bit(bitmask, 1)
        WHEN 'scheduled' THEN get_bit(bitmask, 0)
        ELSE 0
    END = 1;
$$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.arrivals (
    workflow text NOT NULL,
    version text NOT NULL,
    seen_at bigint NOT NULL
);
CREATE TABLE public.followers (
    leader text NOT NULL,
    status text NOT NULL,
    workflow text NOT NULL
);
CREATE TABLE public.logs (
    seq bigint NOT NULL,
    run bigint NOT NULL,
    lines text NOT NULL
);
ALTER TABLE public.logs ALTER COLUMN seq ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.logs_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.river_job (
    id bigint NOT NULL,
    state public.river_job_state DEFAULT 'available'::public.river_job_state NOT NULL,
    attempt smallint DEFAULT 0 NOT NULL,
    max_attempts smallint DEFAULT 25 NOT NULL,
    attempted_at timestamp with time zone,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    finalized_at timestamp with time zone,
    scheduled_at timestamp with time zone DEFAULT now() NOT NULL,
    priority smallint DEFAULT 1 NOT NULL,
    args jsonb NOT NULL,
    attempted_by text[],
    errors jsonb[],
    kind text NOT NULL,
    metadata jsonb DEFAULT '{}'::jsonb NOT NULL,
    queue text DEFAULT 'default'::text NOT NULL,
    tags character varying(255)[] DEFAULT '{}'::character varying[] NOT NULL,
    unique_key bytea,
    unique_states bit(8),
    CONSTRAINT finalized_or_finalized_at_null CHECK ((((finalized_at IS NULL) AND (state <> ALL (ARRAY['cancelled'::public.river_job_state, 'completed'::public.river_job_state, 'discarded'::public.river_job_state]))) OR ((finalized_at IS NOT NULL) AND (state = ANY (ARRAY['cancelled'::public.river_job_state, 'completed'::public.river_job_state, 'discarded'::public.river_job_state]))))),
    CONSTRAINT kind_length CHECK (((char_length(kind) > 0) AND (char_length(kind) < 128))),
    CONSTRAINT max_attempts_is_positive CHECK ((max_attempts > 0)),
    CONSTRAINT priority_in_range CHECK (((priority >= 1) AND (priority <= 4))),
    CONSTRAINT queue_length CHECK (((char_length(queue) > 0) AND (char_length(queue) < 128)))
);
CREATE SEQUENCE public.river_job_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.river_job_id_seq OWNED BY public.river_job.id;
CREATE UNLOGGED TABLE public.river_leader (
    elected_at timestamp with time zone NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    leader_id text NOT NULL,
    name text DEFAULT 'default'::text NOT NULL,
    CONSTRAINT leader_id_length CHECK (((char_length(leader_id) > 0) AND (char_length(leader_id) < 128))),
    CONSTRAINT name_length CHECK ((name = 'default'::text))
);
CREATE TABLE public.river_migration (
    line text NOT NULL,
    version bigint NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT line_length CHECK (((char_length(line) > 0) AND (char_length(line) < 128))),
    CONSTRAINT version_gte_1 CHECK ((version >= 1))
);
CREATE TABLE public.river_notification (
    id bigint NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    payload text NOT NULL,
    topic text NOT NULL,
    CONSTRAINT topic_length CHECK (((length(topic) > 0) AND (length(topic) < 128)))
);
CREATE SEQUENCE public.river_notification_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.river_notification_id_seq OWNED BY public.river_notification.id;
CREATE TABLE public.river_queue (
    name text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    metadata jsonb DEFAULT '{}'::jsonb NOT NULL,
    paused_at timestamp with time zone,
    updated_at timestamp with time zone DEFAULT CURRENT_TIMESTAMP NOT NULL
);
CREATE TABLE public.runs (
    seq bigint NOT NULL,
    id text NOT NULL,
    workflow text NOT NULL,
    started_by text NOT NULL,
    cause text NOT NULL,
    idempotency_key text,
    status text NOT NULL,
    scheduled_at bigint NOT NULL,
    created_at bigint NOT NULL,
    changed_at bigint NOT NULL,
    started_at bigint,
    ended_at bigint,
    bytes bigint NOT NULL,
    job bigint,
    lease_until bigint,
    worker text DEFAULT ''::text NOT NULL,
    attempts integer DEFAULT 0 NOT NULL,
    interruptions integer DEFAULT 0 NOT NULL,
    cancel_asked boolean DEFAULT false NOT NULL,
    acting_nodes text DEFAULT ''::text NOT NULL,
    code text DEFAULT ''::text NOT NULL,
    message text NOT NULL,
    source text NOT NULL,
    params text NOT NULL,
    progress text,
    nodes text,
    input text NOT NULL,
    trigger_rows bytea
);
ALTER TABLE public.runs ALTER COLUMN seq ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.runs_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.sources (
    hash text NOT NULL,
    text text NOT NULL,
    adopted_at bigint NOT NULL
);
CREATE TABLE public.weft_format (
    version integer NOT NULL
);
CREATE TABLE public.workers (
    name text NOT NULL,
    up_since bigint NOT NULL,
    seen_at bigint NOT NULL
);
CREATE TABLE public.workflows (
    name text NOT NULL,
    source text DEFAULT ''::text NOT NULL,
    outline text DEFAULT '{}'::text NOT NULL,
    problem text DEFAULT ''::text NOT NULL,
    paused boolean DEFAULT false NOT NULL,
    removed_at bigint,
    due_at bigint,
    last_success_at bigint,
    state bytea
);
ALTER TABLE ONLY public.river_job ALTER COLUMN id SET DEFAULT nextval('public.river_job_id_seq'::regclass);
ALTER TABLE ONLY public.river_notification ALTER COLUMN id SET DEFAULT nextval('public.river_notification_id_seq'::regclass);
INSERT INTO public.logs OVERRIDING SYSTEM VALUE VALUES (1, 1, '[{"time":"2026-12-25T15:53:40.809467097Z","level":"INFO","message":"run started","attributes":{"attempt":"1","by":"hand","scheduledAt":"2026-12-25T15:53:40Z"}},{"time":"2026-12-25T15:53:41.637739458Z","level":"INFO","message":"prices.csv: detected the delimiter \";\"","attributes":{"node":"prices"}},{"time":"2026-12-25T15:53:41.637855987Z","level":"INFO","message":"prices.csv: read \"price\" with decimalMark = \",\"","attributes":{"node":"prices"}},{"time":"2026-12-25T15:53:41.689075694Z","level":"INFO","message":"matched 2 of 2 left rows and 2 of 4 right rows","attributes":{"node":"priced"}},{"time":"2026-12-25T15:53:41.712135828Z","level":"INFO","message":"MULTI-SOURCE DRAIN","attributes":{"node":"priced","rowsOut":"2","sources":"2"}}]');
INSERT INTO public.logs OVERRIDING SYSTEM VALUE VALUES (2, 1, '[{"time":"2026-12-25T15:53:41.986079411Z","level":"INFO","message":"run succeeded in 1.173s"}]');
INSERT INTO public.logs OVERRIDING SYSTEM VALUE VALUES (3, 2, '[{"time":"2026-12-25T15:53:42.710160357Z","level":"INFO","message":"run started","attributes":{"attempt":"1","by":"hand","scheduledAt":"2026-12-25T15:53:42Z"}}]');
INSERT INTO public.logs OVERRIDING SYSTEM VALUE VALUES (4, 2, '[{"time":"2026-12-25T15:53:44.288117343Z","level":"INFO","message":"prices.csv: detected the delimiter \";\"","attributes":{"node":"prices"}},{"time":"2026-12-25T15:53:44.304899089Z","level":"INFO","message":"prices.csv: read \"price\" with decimalMark = \",\"","attributes":{"node":"prices"}},{"time":"2026-12-25T15:53:44.386225656Z","level":"INFO","message":"matched 2 of 2 left rows and 2 of 4 right rows","attributes":{"node":"priced"}},{"time":"2026-12-25T15:53:44.407529531Z","level":"INFO","message":"MULTI-SOURCE DRAIN","attributes":{"node":"priced","rowsOut":"2","sources":"2"}},{"time":"2026-12-25T15:53:44.531914872Z","level":"WARN","message":"raised 2 errors: stopped on purpose","attributes":{"node":"report"}},{"time":"2026-12-25T15:53:44.532069371Z","level":"ERROR","message":"it does not act over its own exceptions: node \"report\" raised an error: stopped on purpose\n","attributes":{"code":"failedClosed","node":"report"}}]');
INSERT INTO public.logs OVERRIDING SYSTEM VALUE VALUES (5, 2, '[{"time":"2026-12-25T15:53:44.546094375Z","level":"ERROR","message":"run failed: node \"report\": it does not act over its own exceptions: node \"report\" raised an error: stopped on purpose"}]');
INSERT INTO public.river_job VALUES (3, 'available', 0, 1, NULL, '2026-12-25 15:53:45.194121+00', NULL, '2026-12-25 15:53:45.194121+00', 2, '{"runId": "clk3jc4o35wtvvmn"}', NULL, NULL, 'run', '{}', 'default', '{}', NULL, NULL);
INSERT INTO public.river_migration VALUES ('main', 1, '2026-12-25 15:53:39.15221+00');
INSERT INTO public.river_migration VALUES ('main', 2, '2026-12-25 15:53:39.191581+00');
INSERT INTO public.river_migration VALUES ('main', 3, '2026-12-25 15:53:39.318976+00');
INSERT INTO public.river_migration VALUES ('main', 4, '2026-12-25 15:53:39.344419+00');
INSERT INTO public.river_migration VALUES ('main', 5, '2026-12-25 15:53:39.372229+00');
INSERT INTO public.river_migration VALUES ('main', 6, '2026-12-25 15:53:39.45351+00');
INSERT INTO public.river_migration VALUES ('main', 7, '2026-12-25 15:53:39.464787+00');
INSERT INTO public.river_migration VALUES ('main', 8, '2026-12-25 15:53:39.521594+00');
INSERT INTO public.river_queue VALUES ('default', '2026-12-25 15:53:40.373599+00', '{}', NULL, '2026-12-25 15:53:40.373599+00');
INSERT INTO public.runs OVERRIDING SYSTEM VALUE VALUES (1, 'honqsmlzsciwgllu', 'nightly', 'hand', '', NULL, 'succeeded', 1798214020000, 1798214020725, 1798214021984, 1798214020794, 1798214021967, 1931, NULL, NULL, 'vm:6422', 1, 0, false, '', '', '', 'da9e2fe3c47412ed1c61d36779b43fd1', '{"stop":"false"}', NULL, '{"tickets":{"type":"tickets","status":"succeeded","rowsIn":0,"rowsOut":2,"startMs":0,"durationMs":277,"attempts":1},"prices":{"type":"load-file","status":"succeeded","rowsIn":0,"rowsOut":4,"startMs":3,"durationMs":611,"attempts":1},"priced":{"type":"join","status":"succeeded","rowsIn":6,"rowsOut":2,"startMs":17,"durationMs":623,"attempts":1},"counted":{"type":"script","status":"succeeded","rowsIn":2,"rowsOut":2,"startMs":19,"durationMs":677,"attempts":1},"report":{"type":"lines","status":"succeeded","rowsIn":2,"rowsOut":1,"startMs":20,"durationMs":733,"attempts":1}}', '{}', NULL);
INSERT INTO public.runs OVERRIDING SYSTEM VALUE VALUES (2, '7pixaw7y2tjpyif7', 'nightly', 'hand', '', NULL, 'failed', 1798214022000, 1798214022563, 1798214024542, 1798214022656, 1798214024540, 2817, NULL, NULL, 'vm:6422', 1, 0, false, '', 'failedClosed', 'node "report": it does not act over its own exceptions: node "report" raised an error: stopped on purpose', 'da9e2fe3c47412ed1c61d36779b43fd1', '{"stop":"true"}', NULL, '{"tickets":{"type":"tickets","status":"succeeded","rowsIn":0,"rowsOut":2,"startMs":0,"durationMs":352,"attempts":1},"prices":{"type":"load-file","status":"succeeded","rowsIn":0,"rowsOut":4,"startMs":0,"durationMs":874,"attempts":1},"priced":{"type":"join","status":"succeeded","rowsIn":6,"rowsOut":2,"startMs":6,"durationMs":893,"attempts":1},"counted":{"type":"script","status":"succeeded","rowsIn":2,"rowsOut":2,"startMs":11,"durationMs":978,"attempts":1},"report":{"type":"lines","status":"failed","rowsIn":0,"rowsOut":0,"startMs":41,"durationMs":982,"attempts":1,"error":{"code":"failedClosed","message":"it does not act over its own exceptions: node \"report\" raised an error: stopped on purpose","cause":"report"},"exceptions":{"error":2,"warning":0,"info":0,"first":[{"level":"error","message":"stopped on purpose"},{"level":"error","message":"stopped on purpose"}]}}}', '{"params":{"stop":"true"}}', NULL);
INSERT INTO public.runs OVERRIDING SYSTEM VALUE VALUES (3, 'clk3jc4o35wtvvmn', 'nightly', 'hand', '', NULL, 'queued', 1798214025000, 1798214025178, 1798214025181, NULL, NULL, 502, 3, 1798214040211, '', 0, 0, false, '', '', '', 'da9e2fe3c47412ed1c61d36779b43fd1', '{}', NULL, NULL, '{}', NULL);
INSERT INTO public.sources VALUES ('eb5dc9a691dc5af50121b95cceb8c4d0', '[schedule]
cron = "0 6 1 * *"
timezone = "Europe/London"
catchUp = "none"
[nodes.north]
type = "static-data"
rows = [{ team = "a", hours = 1.50 }, { team = "b", hours = -1 }]
[nodes.south]
type = "static-data"
csv = "crew,hours\na,2\n"
[nodes.all]
type = "union"
from = ["north", "south"]
columnPolicy = "rename"
columnRenames.south = { crew = "team" }
[nodes.checked]
type = "schema"
from = "all"
properties = [{ name = "team", required = true }, { name = "hours", min = 0 }]
[nodes.sound]
type = "exceptions"
from = "checked"
[nodes.summary]
type = "template"
from = ["sound as good", "sound.rejected as bad"]
merge = ''''''
appendRows(inputs().prop("good"))
groupBy(team)
setProp("hours", hours.sum())
''''''
template = "{{ rows[0].hours }} hours, {{ inputs.bad | length }} rejected on {{ run.date }}"
', 1798214020029);
INSERT INTO public.sources VALUES ('da9e2fe3c47412ed1c61d36779b43fd1', 'title = "Sell tickets"
audit = true
timeout = "5m"
[params]
stop = false
[nodes.tickets]
type = "tickets"
position = [0, 0]
[nodes.prices]
type = "load-file"
path = "prices.csv"
[nodes.priced]
type = "join"
from = ["tickets", "prices"]
keys = ["ticket"]
mustMatch = "left"
operations = [{ type = "doubled", column = "ticket" }]
[nodes.counted]
type = "script"
from = "priced"
code = "function row(row, ctx) { row.sold = ctx.state.sold = (ctx.state.sold ?? 0) + 1 }"
[nodes.report]
type = "lines"
from = "counted"
path = "report.txt"
merge = ''''''
if(param("stop"), raise("error", "stopped on purpose"))
setProp("text", concat(ticket, " ", twice, " ", price * 2, " ", sold))
''''''
', 1798214020327);
INSERT INTO public.weft_format VALUES (1);
INSERT INTO public.workflows VALUES ('nightly', 'da9e2fe3c47412ed1c61d36779b43fd1', '{"title":"Sell tickets","params":[{"name":"stop","type":"bool"}]}', '', false, NULL, NULL, 1798214020000, '\x7b22636f756e746564223a7b22736f6c64223a327d2c227469636b657473223a7b226c617374223a327d7d');
INSERT INTO public.workflows VALUES ('monthly', 'eb5dc9a691dc5af50121b95cceb8c4d0', '{"title":"monthly","schedule":{"cron":"0 6 1 * *","timezone":"Europe/London","catchUp":"none","overlap":"queue"}}', '', true, NULL, 1798783200000, NULL, NULL);
SELECT pg_catalog.setval('public.logs_seq_seq', 5, true);
SELECT pg_catalog.setval('public.river_job_id_seq', 3, true);
SELECT pg_catalog.setval('public.river_notification_id_seq', 1, false);
SELECT pg_catalog.setval('public.runs_seq_seq', 3, true);
ALTER TABLE ONLY public.arrivals
    ADD CONSTRAINT arrivals_pkey PRIMARY KEY (workflow, version);
ALTER TABLE ONLY public.followers
    ADD CONSTRAINT followers_pkey PRIMARY KEY (leader, status, workflow);
ALTER TABLE ONLY public.logs
    ADD CONSTRAINT logs_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY public.river_job
    ADD CONSTRAINT river_job_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.river_leader
    ADD CONSTRAINT river_leader_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.river_migration
    ADD CONSTRAINT river_migration_pkey1 PRIMARY KEY (line, version);
ALTER TABLE ONLY public.river_notification
    ADD CONSTRAINT river_notification_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.river_queue
    ADD CONSTRAINT river_queue_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT runs_id_key UNIQUE (id);
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT runs_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY public.sources
    ADD CONSTRAINT sources_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY public.workers
    ADD CONSTRAINT workers_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.workflows
    ADD CONSTRAINT workflows_pkey PRIMARY KEY (name);
CREATE INDEX logs_of_run ON public.logs USING btree (run, seq);
CREATE INDEX river_job_args_index ON public.river_job USING gin (args);
CREATE INDEX river_job_kind ON public.river_job USING btree (kind);
CREATE INDEX river_job_metadata_index ON public.river_job USING gin (metadata);
CREATE INDEX river_job_prioritized_fetching_index ON public.river_job USING btree (state, queue, priority, scheduled_at, id);
CREATE INDEX river_job_state_and_finalized_at_index ON public.river_job USING btree (state, finalized_at) WHERE (finalized_at IS NOT NULL);
CREATE UNIQUE INDEX river_job_unique_idx ON public.river_job USING btree (unique_key) WHERE ((unique_key IS NOT NULL) AND (unique_states IS NOT NULL) AND public.river_job_state_in_bitmask(unique_states, state));
CREATE INDEX river_notification_created_at_idx ON public.river_notification USING btree (created_at);
CREATE INDEX river_notification_topic_id_idx ON public.river_notification USING btree (topic, id);
CREATE INDEX runs_changed ON public.runs USING btree (changed_at);
CREATE INDEX runs_ended ON public.runs USING btree (ended_at, bytes) WHERE (ended_at IS NOT NULL);
CREATE UNIQUE INDEX runs_keyed ON public.runs USING btree (workflow, idempotency_key) WHERE (idempotency_key IS NOT NULL);
CREATE INDEX runs_leased ON public.runs USING btree (lease_until) WHERE (lease_until IS NOT NULL);
CREATE INDEX runs_of_workflow ON public.runs USING btree (workflow, seq);
CREATE UNIQUE INDEX runs_once ON public.runs USING btree (workflow, scheduled_at) WHERE (started_by = 'schedule'::text);
CREATE INDEX runs_unfinished ON public.runs USING btree (workflow, seq) WHERE (ended_at IS NULL);
CREATE INDEX workflows_due ON public.workflows USING btree (due_at) WHERE (removed_at IS NULL);
ALTER TABLE ONLY public.logs
    ADD CONSTRAINT logs_run_fkey FOREIGN KEY (run) REFERENCES public.runs(seq) ON DELETE CASCADE;
