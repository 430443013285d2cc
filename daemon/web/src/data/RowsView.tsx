import "./data.css";
import { RefreshCw } from "lucide-react";
import { type ReactNode, useCallback, useEffect, useEffectEvent, useState } from "react";
import { hasStatus, messageOf } from "../api/client";
import type { Advice, Page, View } from "../api/shapes";
import { type Draft, rowsVersion, upstream } from "../editor/draft";
import { useWorkspace } from "../editor/workspace";
import { listOf, tableOf, textOf } from "../toml/value";
import { count } from "../ui/format";
import { IconButton } from "../ui/IconButton";
import { Notice } from "../ui/Notice";
import { Segmented } from "../ui/Segmented";
import { Findings, Matching } from "./Findings";
import { PreviewParams } from "./PreviewParams";
import { Snapshot } from "./Snapshot";
import { Table } from "./Table";
import type { Trail } from "./trail";
import { useChangedFiles } from "./useChangedFiles";

interface Props {
  draft: Draft;
  /** NODE or NODE.PORT. */
  target: string;
  run?: string;
  children?: ReactNode;
  onTrail?: (trail?: Trail) => void;
  onApply?: (advice: Advice) => void;
  onUnrecorded?: () => void;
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
export function RowsView({ draft, target, run, children, onTrail, onApply, onUnrecorded }: Props) {
  const workspace = useWorkspace();
  const { workflow, params } = workspace;
  const [id = ""] = target.split(".");
  const version = run ?? rowsVersion(draft, id) + workspace.version;
  const [asked, setAsked] = useState<{ version: string; sheet?: string }>({ version });
  const [shown, setShown] = useState<{ for?: object; snapshot?: Snapshot; profile?: Page; error?: string }>({});
  const [view, setView] = useState<View>({});
  const [sheets, setSheets] = useState<string[]>([]);
  const refresh = () => setAsked({ ...asked, version });
  if (asked.version !== version && isLocal(draft, id)) refresh();

  const load = useEffectEvent(async (signal: AbortSignal) => {
    try {
      const table = asked.sheet ? `${target}.${asked.sheet}` : target;
      const take = (view?: View) =>
        Snapshot.take(workflow, table, run ? { run } : { text: draft.text, params }, signal, view);
      // The keys of a join that failed are what one has to see.
      const snapshot = await take().catch((error) =>
        draft.nodes.get(target)?.type === "join"
          ? take({ side: "left" }).catch(() => Promise.reject(error))
          : Promise.reject(error),
      );
      setShown({ for: asked, snapshot });
      const profile = await snapshot.profile(signal);
      setShown({ for: asked, snapshot, profile });
      if (!target.includes(".")) setSheets(profile.sheets ?? []);
    } catch (error) {
      if (run && hasStatus(error, 404)) onUnrecorded?.();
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
  const changedFiles = useChangedFiles(run ? undefined : snapshot);
  const loading = shown.for !== asked;
  return (
    <section className="rows-view" aria-label="Rows" aria-busy={loading}>
      <div className="row heading">
        {children}
        {sheets.length > 1 && (
          <Segmented
            label="Sheet"
            options={sheets}
            value={asked.sheet ?? sheets[0]}
            onChange={(sheet) => {
              setView({});
              setAsked({ version, sheet });
            }}
          />
        )}
        <span className="help grow" role="status">
          {loading
            ? "Reading…"
            : snapshot && `${count(snapshot.first.rowCount, "row")}, ${count(snapshot.first.columns.length, "column")}`}
          {!loading && snapshot?.view.side && " on its left"}
          {!loading && profile?.join && <Matching join={profile.join} />}
        </span>
        {asked.version !== version && <span className="badge warning">Out of date</span>}
        {changedFiles && <span className="badge warning">{changedFiles.join(", ")} has changed since</span>}
        {!run && <PreviewParams draft={draft} />}
        <IconButton icon={RefreshCw} label="Refresh rows" onClick={refresh} />
      </div>
      {!loading && (error ?? profile?.problem) && (
        <Notice tone="warning">
          <pre>{error ?? profile?.problem}</pre>
        </Notice>
      )}
      {!loading && profile && <Findings profile={profile} onApply={onApply} />}
      {snapshot && (
        <Table
          key={snapshot.first.snapshot}
          {...{ snapshot, profile, view, onTrail }}
          onView={setView}
          onError={fail}
        />
      )}
    </section>
  );
}
