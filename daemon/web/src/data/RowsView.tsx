import "./data.css";
import { RefreshCw } from "lucide-react";
import { type ReactNode, useCallback, useEffect, useEffectEvent, useState } from "react";
import { hasStatus, messageOf } from "../api/client";
import type { Page } from "../api/shapes";
import { type Draft, rowsVersion, upstream } from "../editor/draft";
import { useWorkspace } from "../editor/workspace";
import { listOf, tableOf, textOf } from "../toml/value";
import { count } from "../ui/format";
import { IconButton } from "../ui/IconButton";
import { Notice } from "../ui/Notice";
import { type Cell, Grid } from "./Grid";
import { PreviewParams } from "./PreviewParams";
import { Snapshot } from "./Snapshot";
import { StoryPanel } from "./StoryPanel";
import type { Trail } from "./trail";

interface Props {
  draft: Draft;
  /** NODE or NODE.PORT. */
  target: string;
  run?: string;
  children?: ReactNode;
  onTrail?: (trail?: Trail) => void;
}

// Rows follow each edit by themselves only where making them asks nothing of another system.
const localTypes =
  "static-data load-file write-file trigger union join formula operation exceptions schema script template";

function isLocal(draft: Draft, id: string) {
  const steps = upstream(draft, id).flatMap(({ settings }) => [
    settings,
    ...listOf(settings.get("operations")).map(tableOf),
  ]);
  return steps.every((step) => localTypes.split(" ").includes(textOf(step.get("type"))) && !step.has("s3"));
}

/** A preview of one port's rows. Give it a key for each target and run. */
export function RowsView({ draft, target, run, children, onTrail }: Props) {
  const workspace = useWorkspace();
  const { workflow, params } = workspace;
  const [id = ""] = target.split(".");
  const version = run ?? rowsVersion(draft, id) + workspace.version;
  const [asked, setAsked] = useState({ version });
  const [shown, setShown] = useState<{ for?: object; snapshot?: Snapshot; profile?: Page; error?: string }>({});
  const [cell, setCell] = useState<Cell>();
  const refresh = () => setAsked({ version });
  if (asked.version !== version && isLocal(draft, id)) refresh();

  const load = useEffectEvent(async (signal: AbortSignal) => {
    try {
      const snapshot = await Snapshot.take(workflow, target, run ? { run } : { text: draft.text, params }, signal);
      setShown({ for: asked, snapshot });
      setCell(undefined);
      setShown({ for: asked, snapshot, profile: await snapshot.profile(signal) });
    } catch (error) {
      if (!signal.aborted) setShown({ for: asked, error: messageOf(error) });
    }
  });
  // biome-ignore lint/correctness/useExhaustiveDependencies: each new request starts it again
  useEffect(() => {
    const stop = new AbortController();
    const timer = setTimeout(load, 120, stop.signal); // a double click, or a run of arrow keys, reads no source
    return () => {
      clearTimeout(timer);
      stop.abort();
    };
  }, [asked]);
  const fail = useCallback((error: unknown) => {
    setShown((old) => ({
      for: old.for,
      error: hasStatus(error, 410) ? "These rows are no longer kept. Refresh them." : messageOf(error),
    }));
  }, []);

  const { snapshot, profile, error } = shown;
  useEffect(() => {
    if (!snapshot) return;
    addEventListener("pagehide", snapshot.drop);
    return () => {
      removeEventListener("pagehide", snapshot.drop);
      snapshot.drop();
    };
  }, [snapshot]);
  const loading = shown.for !== asked;
  return (
    <section className="rows-view" aria-label="Rows" aria-busy={loading}>
      <div className="row heading">
        {children}
        <span className="help grow" role="status">
          {loading
            ? "Reading…"
            : snapshot && `${count(snapshot.first.rowCount, "row")}, ${count(snapshot.first.columns.length, "column")}`}
          {!loading && profile?.join && <Matching join={profile.join} />}
        </span>
        {asked.version !== version && <span className="badge warning">Out of date</span>}
        {!run && <PreviewParams draft={draft} />}
        <IconButton icon={RefreshCw} label="Refresh rows" onClick={refresh} />
      </div>
      {!loading && (error ?? profile?.problem) && (
        <Notice tone="warning">
          <pre>{error ?? profile?.problem}</pre>
        </Notice>
      )}
      {snapshot && (
        <div className="rows-body">
          <Grid
            key={snapshot.first.snapshot}
            snapshot={snapshot}
            profiles={profile?.columns}
            onAsk={setCell}
            onError={fail}
          />
          {cell && <StoryPanel {...{ snapshot, cell, draft, onTrail }} onClose={() => setCell(undefined)} />}
        </div>
      )}
    </section>
  );
}

function Matching({ join: { left, right, advice } }: { join: NonNullable<Page["join"]> }) {
  const share = ({ matched, rows }: typeof left) => `${matched.toLocaleString("en")} of ${rows.toLocaleString("en")}`;
  return (
    <span title={left.unmatched && `Left keys with no match: ${left.unmatched.join(", ")}`}>
      {` · matched ${share(left)} left, ${share(right)} right`}
      {advice.map((tip) => ` · with ${tip.function}(${tip.key}), ${tip.matched} would`)}
    </span>
  );
}
