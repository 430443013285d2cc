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
CREATE TABLE public.activity (
    seq bigint NOT NULL,
    happened_at bigint NOT NULL,
    actor text NOT NULL,
    action text NOT NULL,
    workflow text NOT NULL,
    run text NOT NULL,
    detail text NOT NULL
);
ALTER TABLE public.activity ALTER COLUMN seq ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.activity_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.arrivals (
    workflow text NOT NULL,
    version text NOT NULL,
    seen_at bigint NOT NULL,
    path text DEFAULT ''::text NOT NULL,
    digest text DEFAULT ''::text NOT NULL
);
CREATE TABLE public.credentials (
    hash text NOT NULL,
    kind text NOT NULL,
    name text NOT NULL,
    grants text NOT NULL,
    parent text NOT NULL,
    created_at bigint NOT NULL,
    expires_at bigint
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
    trigger_rows bytea,
    env text DEFAULT ''::text NOT NULL,
    scope text DEFAULT ''::text NOT NULL,
    shares_scope boolean DEFAULT false NOT NULL,
    concurrency integer DEFAULT 1 NOT NULL
);
ALTER TABLE public.runs ALTER COLUMN seq ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.runs_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.settings (
    env text NOT NULL,
    alert text NOT NULL,
    uncovering boolean NOT NULL
);
CREATE TABLE public.sources (
    hash text NOT NULL,
    text text NOT NULL,
    adopted_at bigint NOT NULL
);
CREATE TABLE public.states (
    workflow text NOT NULL,
    env text NOT NULL,
    scope text NOT NULL,
    last_success_at bigint,
    hold text DEFAULT ''::text NOT NULL,
    has_offers boolean DEFAULT false NOT NULL,
    state bytea,
    notes bytea,
    shapes bytea,
    handover bytea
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
    deadline_since bigint,
    deadline_at bigint,
    late_since bigint
);
ALTER TABLE ONLY public.river_job ALTER COLUMN id SET DEFAULT nextval('public.river_job_id_seq'::regclass);
ALTER TABLE ONLY public.river_notification ALTER COLUMN id SET DEFAULT nextval('public.river_notification_id_seq'::regclass);
INSERT INTO public.activity OVERRIDING SYSTEM VALUE VALUES (1, 1798696619153, 'root (command line)', 'run', 'nightly', '35uio3dfxinta5pb', '');
INSERT INTO public.activity OVERRIDING SYSTEM VALUE VALUES (2, 1798696619771, 'root (command line)', 'run', 'nightly', 'ihb645iohilccwty', '');
INSERT INTO public.activity OVERRIDING SYSTEM VALUE VALUES (3, 1798696620254, 'root (command line)', 'pause', 'monthly', '', '');
INSERT INTO public.activity OVERRIDING SYSTEM VALUE VALUES (4, 1798696620548, 'root (command line)', 'run', 'ledger', '6nclwuhepnw72i62', '');
INSERT INTO public.activity OVERRIDING SYSTEM VALUE VALUES (5, 1798696621157, 'root (command line)', 'run', 'ledger', 'dmgwv6u3rluilfmb', '');
INSERT INTO public.activity OVERRIDING SYSTEM VALUE VALUES (6, 1798696621647, 'root (command line)', 'add-token', '', '', 'dashboard, as operator:finance');
INSERT INTO public.activity OVERRIDING SYSTEM VALUE VALUES (7, 1798696621802, 'root (command line)', 'run', 'nightly', 'gsbdlepht5elyuq6', '');
INSERT INTO public.credentials VALUES ('259fc02ddc98caf4d2ec0920e920e8858a2a4247eee43d57d05adfded11a6f5d', 'link', 'link', '[{"role":"editor"}]', '', 1798696618933, 1798697518932);
INSERT INTO public.credentials VALUES ('83226784f05390ef0a0d7ffeacc3e859b5c75346b85086a75965d2a3908f5d73', 'token', 'dashboard', '[{"role":"operator","folder":"finance"}]', '', 1798696621643, NULL);
INSERT INTO public.logs OVERRIDING SYSTEM VALUE VALUES (1, 1, '[{"time":"2026-12-31T05:56:59.169971493Z","level":"INFO","message":"run started","attributes":{"attempt":"1","by":"hand","scheduledAt":"2026-12-31T05:56:59Z"}},{"time":"2026-12-31T05:56:59.431467568Z","level":"INFO","message":"prices.csv: detected the delimiter \";\"","attributes":{"node":"prices"}},{"time":"2026-12-31T05:56:59.431703733Z","level":"INFO","message":"prices.csv: read \"price\" with decimalMark = \",\"","attributes":{"node":"prices"}},{"time":"2026-12-31T05:56:59.446899469Z","level":"INFO","message":"matched 2 of 2 left rows and 2 of 4 right rows","attributes":{"node":"priced"}},{"time":"2026-12-31T05:56:59.455929175Z","level":"INFO","message":"MULTI-SOURCE DRAIN","attributes":{"node":"priced","rowsOut":"2","sources":"2"}}]');
INSERT INTO public.logs OVERRIDING SYSTEM VALUE VALUES (2, 1, '[{"time":"2026-12-31T05:56:59.486362428Z","level":"INFO","message":"run succeeded in 322ms"}]');
INSERT INTO public.logs OVERRIDING SYSTEM VALUE VALUES (3, 2, '[{"time":"2026-12-31T05:56:59.775553347Z","level":"INFO","message":"run started","attributes":{"attempt":"1","by":"hand","scheduledAt":"2026-12-31T05:56:59Z"}},{"time":"2026-12-31T05:56:59.97636898Z","level":"INFO","message":"prices.csv: detected the delimiter \";\"","attributes":{"node":"prices"}},{"time":"2026-12-31T05:56:59.977196997Z","level":"INFO","message":"prices.csv: read \"price\" with decimalMark = \",\"","attributes":{"node":"prices"}},{"time":"2026-12-31T05:56:59.998795064Z","level":"INFO","message":"matched 2 of 2 left rows and 2 of 4 right rows","attributes":{"node":"priced"}},{"time":"2026-12-31T05:57:00.00594989Z","level":"INFO","message":"MULTI-SOURCE DRAIN","attributes":{"node":"priced","rowsOut":"2","sources":"2"}},{"time":"2026-12-31T05:57:00.026291839Z","level":"WARN","message":"raised 2 errors: stopped on purpose","attributes":{"node":"report"}},{"time":"2026-12-31T05:57:00.026657291Z","level":"ERROR","message":"it does not act over its own exceptions: node \"report\" raised an error: stopped on purpose\n","attributes":{"code":"failedClosed","node":"report"}}]');
INSERT INTO public.logs OVERRIDING SYSTEM VALUE VALUES (4, 2, '[{"time":"2026-12-31T05:57:00.035875962Z","level":"ERROR","message":"run failed: node \"report\": it does not act over its own exceptions: node \"report\" raised an error: stopped on purpose"}]');
INSERT INTO public.logs OVERRIDING SYSTEM VALUE VALUES (5, 3, '[{"time":"2026-12-31T05:57:00.551577257Z","level":"INFO","message":"run started","attributes":{"attempt":"1","by":"hand","scheduledAt":"2026-12-31T05:57:00Z"}}]');
INSERT INTO public.logs OVERRIDING SYSTEM VALUE VALUES (6, 3, '[{"time":"2026-12-31T05:57:00.837882518Z","level":"INFO","message":"run succeeded in 289ms"}]');
INSERT INTO public.logs OVERRIDING SYSTEM VALUE VALUES (7, 4, '[{"time":"2026-12-31T05:57:01.163763015Z","level":"INFO","message":"run started","attributes":{"attempt":"1","by":"hand","scheduledAt":"2026-12-31T05:57:01Z"}},{"time":"2026-12-31T05:57:01.454094324Z","level":"ERROR","message":"/tmp/TestEveryReleaseStillOpensAndRuns2postgres503237017/001/workflows/ledger.toml:19:70: line 1 of the formula, row 1: 1 / 0 divides by zero\n   19 | operations = [{ type = \"formula\", formula = ''if(shut, setProp(\"n\", 1 / 0))'' }]\n      |                                                                      ^","attributes":{"code":"formula","node":"gate"}}]');
INSERT INTO public.logs OVERRIDING SYSTEM VALUE VALUES (8, 4, '[{"time":"2026-12-31T05:57:01.484805128Z","level":"ERROR","message":"run failed: node \"gate\": /tmp/TestEveryReleaseStillOpensAndRuns2postgres503237017/001/workflows/ledger.toml:19:70: line 1 of the formula, row 1: 1 / 0 divides by zero\nthe workflow is held: run dmgwv6u3rluilfmb did not succeed after \"copy\" had begun to take its rows, and another run would give them again. Check what arrived; then use \"weft release ledger --skip\" to go on after those rows, or --resend to give them again"}]');
INSERT INTO public.river_job VALUES (5, 'available', 0, 1, NULL, '2026-12-31 05:57:01.796861+00', NULL, '2026-12-31 05:57:01.796861+00', 2, '{"runId": "gsbdlepht5elyuq6"}', NULL, NULL, 'run', '{}', 'default', '{}', NULL, NULL);
INSERT INTO public.river_migration VALUES ('main', 1, '2026-12-31 05:56:58.780059+00');
INSERT INTO public.river_migration VALUES ('main', 2, '2026-12-31 05:56:58.785183+00');
INSERT INTO public.river_migration VALUES ('main', 3, '2026-12-31 05:56:58.818337+00');
INSERT INTO public.river_migration VALUES ('main', 4, '2026-12-31 05:56:58.820641+00');
INSERT INTO public.river_migration VALUES ('main', 5, '2026-12-31 05:56:58.827921+00');
INSERT INTO public.river_migration VALUES ('main', 6, '2026-12-31 05:56:58.867658+00');
INSERT INTO public.river_migration VALUES ('main', 7, '2026-12-31 05:56:58.883318+00');
INSERT INTO public.river_migration VALUES ('main', 8, '2026-12-31 05:56:58.91072+00');
INSERT INTO public.river_queue VALUES ('default', '2026-12-31 05:56:59.072276+00', '{}', NULL, '2026-12-31 05:56:59.072276+00');
INSERT INTO public.runs OVERRIDING SYSTEM VALUE VALUES (1, '35uio3dfxinta5pb', 'nightly', 'hand', '', NULL, 'succeeded', 1798696619000, 1798696619143, 1798696619486, 1798696619164, 1798696619485, 1927, NULL, NULL, 'vm:10218', 1, 0, false, '', '', '', 'da9e2fe3c47412ed1c61d36779b43fd1', '{"stop":"false"}', NULL, '{"tickets":{"type":"tickets","status":"succeeded","rowsIn":0,"rowsOut":2,"startMs":0,"durationMs":44,"attempts":1},"prices":{"type":"load-file","status":"succeeded","rowsIn":0,"rowsOut":4,"startMs":1,"durationMs":149,"attempts":1},"priced":{"type":"join","status":"succeeded","rowsIn":6,"rowsOut":2,"startMs":6,"durationMs":153,"attempts":1},"counted":{"type":"script","status":"succeeded","rowsIn":2,"rowsOut":2,"startMs":8,"durationMs":164,"attempts":1},"report":{"type":"lines","status":"succeeded","rowsIn":2,"rowsOut":1,"startMs":12,"durationMs":168,"attempts":1}}', '{}', NULL, '', '', false, 1);
INSERT INTO public.runs OVERRIDING SYSTEM VALUE VALUES (2, 'ihb645iohilccwty', 'nightly', 'hand', '', NULL, 'failed', 1798696619000, 1798696619762, 1798696620036, 1798696619771, 1798696620035, 2813, NULL, NULL, 'vm:10218', 1, 0, false, '', 'failedClosed', 'node "report": it does not act over its own exceptions: node "report" raised an error: stopped on purpose', 'da9e2fe3c47412ed1c61d36779b43fd1', '{"stop":"true"}', NULL, '{"tickets":{"type":"tickets","status":"succeeded","rowsIn":0,"rowsOut":2,"startMs":0,"durationMs":29,"attempts":1},"prices":{"type":"load-file","status":"succeeded","rowsIn":0,"rowsOut":4,"startMs":1,"durationMs":156,"attempts":1},"priced":{"type":"join","status":"succeeded","rowsIn":6,"rowsOut":2,"startMs":6,"durationMs":157,"attempts":1},"counted":{"type":"script","status":"succeeded","rowsIn":2,"rowsOut":2,"startMs":10,"durationMs":167,"attempts":1},"report":{"type":"lines","status":"failed","rowsIn":0,"rowsOut":0,"startMs":15,"durationMs":169,"attempts":1,"error":{"code":"failedClosed","message":"it does not act over its own exceptions: node \"report\" raised an error: stopped on purpose","cause":"report"},"exceptions":{"error":2,"warning":0,"info":0,"first":[{"level":"error","message":"stopped on purpose"},{"level":"error","message":"stopped on purpose"}]}}}', '{"params":{"stop":"true"}}', NULL, '', '', false, 1);
INSERT INTO public.runs OVERRIDING SYSTEM VALUE VALUES (3, '6nclwuhepnw72i62', 'ledger', 'hand', '', NULL, 'succeeded', 1798696620000, 1798696620522, 1798696620838, 1798696620549, 1798696620837, 1334, NULL, NULL, 'vm:10218', 1, 0, false, 'copy
', '', '', 'c86c11a81d3f77c7814764af7a9806b7', '{}', NULL, '{"entries":{"type":"sql-query","status":"succeeded","rowsIn":0,"rowsOut":2,"startMs":1,"durationMs":123,"attempts":1},"copy":{"type":"sql-write","status":"succeeded","rowsIn":2,"rowsOut":1,"startMs":2,"durationMs":191,"attempts":1},"gate":{"type":"load-file","status":"succeeded","rowsIn":1,"rowsOut":1,"startMs":3,"durationMs":276,"attempts":1},"copied":{"type":"sql-query","status":"succeeded","rowsIn":1,"rowsOut":2,"startMs":3,"durationMs":257,"attempts":1},"list":{"type":"write-file","status":"succeeded","rowsIn":2,"rowsOut":1,"startMs":3,"durationMs":273,"attempts":1}}', '{}', NULL, '', '', false, 1);
INSERT INTO public.runs OVERRIDING SYSTEM VALUE VALUES (4, 'dmgwv6u3rluilfmb', 'ledger', 'hand', '', NULL, 'failed', 1798696621000, 1798696621145, 1798696621485, 1798696621162, 1798696621484, 2773, NULL, NULL, 'vm:10218', 1, 0, false, 'copy
', 'formula', 'node "gate": /tmp/TestEveryReleaseStillOpensAndRuns2postgres503237017/001/workflows/ledger.toml:19:70: line 1 of the formula, row 1: 1 / 0 divides by zero
the workflow is held: run dmgwv6u3rluilfmb did not succeed after "copy" had begun to take its rows, and another run would give them again. Check what arrived; then use "weft release ledger --skip" to go on after those rows, or --resend to give them again', 'c86c11a81d3f77c7814764af7a9806b7', '{}', NULL, '{"entries":{"type":"sql-query","status":"succeeded","rowsIn":0,"rowsOut":2,"startMs":5,"durationMs":111,"attempts":1},"copy":{"type":"sql-write","status":"succeeded","rowsIn":2,"rowsOut":1,"startMs":5,"durationMs":143,"attempts":1},"gate":{"type":"load-file","status":"failed","rowsIn":0,"rowsOut":0,"startMs":6,"durationMs":281,"attempts":1,"error":{"code":"formula","message":"/tmp/TestEveryReleaseStillOpensAndRuns2postgres503237017/001/workflows/ledger.toml:19:70: line 1 of the formula, row 1: 1 / 0 divides by zero","cause":"gate"}},"copied":{"type":"sql-query","status":"succeeded","rowsIn":1,"rowsOut":4,"startMs":6,"durationMs":296,"attempts":1},"list":{"type":"write-file","status":"succeeded","rowsIn":4,"rowsOut":1,"startMs":6,"durationMs":307,"attempts":1}}', '{}', NULL, '', '', false, 1);
INSERT INTO public.runs OVERRIDING SYSTEM VALUE VALUES (5, 'gsbdlepht5elyuq6', 'nightly', 'hand', '', NULL, 'queued', 1798696621000, 1798696621789, 1798696621790, NULL, NULL, 502, 5, 1798696636801, '', 0, 0, false, '', '', '', 'da9e2fe3c47412ed1c61d36779b43fd1', '{}', NULL, NULL, '{}', NULL, '', '', false, 1);
INSERT INTO public.settings VALUES ('', '', false);
INSERT INTO public.sources VALUES ('3ef13d20b5b1e3a107519ed5b81e1256', 'params.last = 0
[nodes.fill]
type = "sql-exec"
url = "sqlite:ledger.db"
statements = """
CREATE TABLE IF NOT EXISTS entries (id INTEGER PRIMARY KEY, at DATETIME);
CREATE TABLE IF NOT EXISTS copied (id INTEGER, at DATETIME);
INSERT OR IGNORE INTO entries SELECT value, ''2026-03-01 09:3'' || value || '':00'' FROM json_each(''[1, 2, 3, 4, 5]'') WHERE value <= :last
"""
', 1798696618949);
INSERT INTO public.sources VALUES ('c86c11a81d3f77c7814764af7a9806b7', 'audit = true
[nodes.entries]
type = "sql-query"
url = "sqlite:ledger.db"
query = "SELECT id, at FROM entries WHERE at > :cursor ORDER BY id"
cursor = { column = "at", start = 2026-01-01T00:00:00 }
[nodes.copy]
type = "sql-write"
from = "entries"
url = "sqlite:ledger.db"
table = "copied"
[nodes.gate]
type = "load-file"
from = "copy"
path = "gate.csv"
operations = [{ type = "formula", formula = ''if(shut, setProp("n", 1 / 0))'' }]
[nodes.copied]
type = "sql-query"
from = "copy"
url = "sqlite:ledger.db"
query = "SELECT id FROM copied"
[nodes.list]
type = "write-file"
from = "copied"
path = "copied.csv"
', 1798696618953);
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
', 1798696619020);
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
', 1798696619066);
INSERT INTO public.states VALUES ('nightly', '', '', 1798696619000, '', false, '\x7b22636f756e746564223a7b22736f6c64223a327d2c227469636b657473223a7b226c617374223a327d7d', '\x6e756c6c', '\x7b226b6e6f776e223a7b22707269636573223a7b2273657474696e6773223a223738633864623736396534383964323139646662613133633838346332336566222c22726f7773223a342c22636f6c756d6e73223a5b7b226e616d65223a227469636b6574222c2274797065223a22696e74227d2c7b226e616d65223a227072696365222c2274797065223a22646563696d616c222c227363616c65223a322c227370656c6c696e67223a22646563696d616c4d61726b203d205c222c5c22227d5d7d2c227469636b657473223a7b2273657474696e6773223a226331336666656232386663656130623861393139303031336235646263646561222c22726f7773223a322c22636f6c756d6e73223a5b7b226e616d65223a227469636b6574222c2274797065223a22696e74227d5d7d7d7d', NULL);
INSERT INTO public.states VALUES ('ledger', '', '', 1798696620000, 'the workflow is held: run dmgwv6u3rluilfmb did not succeed after "copy" had begun to take its rows, and another run would give them again. Check what arrived; then use "weft release ledger --skip" to go on after those rows, or --resend to give them again', false, '\x7b22656e7472696573223a7b226174223a7b226461746574696d65223a22323032362d30332d30312030393a33323a3030227d7d7d', '\x7b22656e7472696573223a22416d4630496e73695a4746305a585270625755694f6949794d4449324c54417a4c544178494441354f6a49784f6a5535496e3254624f58726673774c387350396d315163394b4348415052466738777647554d416941326d757a786747322f2f4259456f486a4f78556741516c4a484d4c786c4441413d3d227d', '\x7b226b6e6f776e223a7b22636f70696564223a7b2273657474696e6773223a223062343032313735636334666536313531663063666334376136386531303833222c22726f7773223a322c22636f6c756d6e73223a5b7b226e616d65223a226964222c2274797065223a22696e74227d5d7d2c22656e7472696573223a7b2273657474696e6773223a226137343062333737393036343366613939346566363839386132356462396539222c22726f7773223a322c22636f6c756d6e73223a5b7b226e616d65223a226964222c2274797065223a22696e74227d2c7b226e616d65223a226174222c2274797065223a226461746574696d65227d5d7d2c2267617465223a7b2273657474696e6773223a223063313133373433333039313337363032373966313564626665346530333438222c22726f7773223a312c22636f6c756d6e73223a5b7b226e616d65223a2273687574222c2274797065223a22626f6f6c227d5d7d7d7d', '\x7b2272756e223a22646d677776367533726c75696c666d62222c2273696e6b73223a5b22636f7079225d2c226d6f766564223a7b227374617465223a7b22656e7472696573223a7b226174223a7b226461746574696d65223a22323032362d30332d30312030393a33343a3030227d7d7d2c226e6f746573223a7b22656e7472696573223a22416d4630496e73695a4746305a585270625755694f6949794d4449324c54417a4c544178494441354f6a497a4f6a5535496e3254624f58726673774c387350396d315163394b4348415052466738777647554d416941326d757a786747322f2f4259456f486a4f78556741516c4a484d4c786c444148497233736652782b44575959412b485551386a356b414c4f4b667a43385a517744334f66514354504e4f505842526349672f62556f7a414567777273777647554d41227d7d7d');
INSERT INTO public.weft_format VALUES (2);
INSERT INTO public.workflows VALUES ('fill', '3ef13d20b5b1e3a107519ed5b81e1256', '{"title":"fill","params":[{"name":"last","type":"int"}]}', '', false, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.workflows VALUES ('ledger', 'c86c11a81d3f77c7814764af7a9806b7', '{"title":"ledger"}', '', false, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.workflows VALUES ('nightly', 'da9e2fe3c47412ed1c61d36779b43fd1', '{"title":"Sell tickets","params":[{"name":"stop","type":"bool"}]}', '', false, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.workflows VALUES ('monthly', 'eb5dc9a691dc5af50121b95cceb8c4d0', '{"title":"monthly","schedule":{"cron":"0 6 1 * *","timezone":"Europe/London","catchUp":"none","overlap":"queue"}}', '', true, NULL, 1798783200000, NULL, NULL, NULL);
SELECT pg_catalog.setval('public.activity_seq_seq', 7, true);
SELECT pg_catalog.setval('public.logs_seq_seq', 8, true);
SELECT pg_catalog.setval('public.river_job_id_seq', 5, true);
SELECT pg_catalog.setval('public.river_notification_id_seq', 1, false);
SELECT pg_catalog.setval('public.runs_seq_seq', 5, true);
ALTER TABLE ONLY public.activity
    ADD CONSTRAINT activity_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY public.arrivals
    ADD CONSTRAINT arrivals_pkey PRIMARY KEY (workflow, version);
ALTER TABLE ONLY public.credentials
    ADD CONSTRAINT credentials_pkey PRIMARY KEY (hash);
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
ALTER TABLE ONLY public.states
    ADD CONSTRAINT states_pkey PRIMARY KEY (workflow, env, scope);
ALTER TABLE ONLY public.workers
    ADD CONSTRAINT workers_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.workflows
    ADD CONSTRAINT workflows_pkey PRIMARY KEY (name);
CREATE INDEX activity_at ON public.activity USING btree (happened_at);
CREATE INDEX activity_of_workflow ON public.activity USING btree (workflow, seq);
CREATE INDEX arrivals_at ON public.arrivals USING btree (workflow, path);
CREATE UNIQUE INDEX credentials_tokens ON public.credentials USING btree (name) WHERE (kind = 'token'::text);
CREATE INDEX logs_of_run ON public.logs USING btree (run, seq);
CREATE INDEX river_job_args_index ON public.river_job USING gin (args);
CREATE INDEX river_job_kind ON public.river_job USING btree (kind);
CREATE INDEX river_job_metadata_index ON public.river_job USING gin (metadata);
CREATE INDEX river_job_prioritized_fetching_index ON public.river_job USING btree (state, queue, priority, scheduled_at, id);
CREATE INDEX river_job_state_and_finalized_at_index ON public.river_job USING btree (state, finalized_at) WHERE (finalized_at IS NOT NULL);
CREATE UNIQUE INDEX river_job_unique_idx ON public.river_job USING btree (unique_key) WHERE ((unique_key IS NOT NULL) AND (unique_states IS NOT NULL) AND public.river_job_state_in_bitmask(unique_states, state));
CREATE INDEX river_notification_created_at_idx ON public.river_notification USING btree (created_at);
CREATE INDEX river_notification_topic_id_idx ON public.river_notification USING btree (topic, id);
CREATE INDEX runs_called ON public.runs USING btree (cause) WHERE (started_by = 'call'::text);
CREATE INDEX runs_changed ON public.runs USING btree (changed_at);
CREATE INDEX runs_ended ON public.runs USING btree (ended_at, bytes) WHERE (ended_at IS NOT NULL);
CREATE INDEX runs_for_rows ON public.runs USING btree (workflow, seq) WHERE ((ended_at IS NULL) AND (scope <> ''::text));
CREATE INDEX runs_in_line ON public.runs USING btree (workflow, seq) WHERE ((ended_at IS NULL) AND (scope = ''::text));
CREATE UNIQUE INDEX runs_keyed ON public.runs USING btree (workflow, idempotency_key) WHERE (idempotency_key IS NOT NULL);
CREATE INDEX runs_leased ON public.runs USING btree (lease_until) WHERE (lease_until IS NOT NULL);
CREATE INDEX runs_of_workflow ON public.runs USING btree (workflow, seq);
CREATE UNIQUE INDEX runs_once ON public.runs USING btree (workflow, scheduled_at) WHERE (started_by = 'schedule'::text);
CREATE INDEX runs_unfinished ON public.runs USING btree (workflow, seq) WHERE (ended_at IS NULL);
CREATE INDEX states_waiting ON public.states USING btree (workflow, env) WHERE ((hold <> ''::text) OR has_offers);
CREATE INDEX workflows_deadline ON public.workflows USING btree (deadline_at) WHERE (removed_at IS NULL);
CREATE INDEX workflows_due ON public.workflows USING btree (due_at) WHERE (removed_at IS NULL);
ALTER TABLE ONLY public.logs
    ADD CONSTRAINT logs_run_fkey FOREIGN KEY (run) REFERENCES public.runs(seq) ON DELETE CASCADE;
