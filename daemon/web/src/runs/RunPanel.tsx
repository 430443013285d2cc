import { RotateCw, Square, X } from "lucide-react";
import { useEffect, useLayoutEffect, useRef } from "react";
import { call, hasStatus, messageOf } from "../api/client";
import type { LogLine, Run } from "../api/shapes";
import { goTo, linkTo } from "../route";
import { duration, moment } from "../ui/format";
import { IconButton } from "../ui/IconButton";
import { Notice } from "../ui/Notice";
import { useAction } from "../ui/useAction";
import { Decisions } from "./Decisions";
import { RunStrip, runTime, useRecentRuns } from "./RunStrip";
import { Timeline } from "./Timeline";
import type { WatchedRun } from "./useRun";

interface Props {
  workflow: string;
  text: string;
  runId?: string;
  watched: WatchedRun;
  onPick: (node: string) => void;
  onHide: () => void;
}

const mostLogLines = 1000;

export function RunPanel({ workflow, text, runId, watched, onPick, onHide }: Props) {
  const { run, log, reports } = watched;
  const runs = useRecentRuns(workflow, 3000, `${run?.id} ${run?.status}`);
  const { act, busy, error } = useAction();
  const latest = runs[0]?.id;
  useEffect(() => {
    if (!runId && latest) location.replace(linkTo(workflow, latest));
  }, [workflow, runId, latest]);
  if (!run)
    return <p className="blank">{watched.error ?? (runId ? "Loading…" : "No runs yet. Press Run to start one.")}</p>;
  return (
    <section className="run" aria-label="Run">
      <div className="row heading">
        <RunStrip workflow={workflow} runs={runs} current={run.id} />
        <span className={`status ${run.status}`} role="status" aria-label="Run status">
          {run.status}
        </span>
        <span className="help grow">
          {moment(run.createdAt)} · by {run.startedBy} · {duration(runTime(run))}
          {Object.entries(run.params ?? {}).map(([name, value]) => ` · ${name} = ${value}`)}
          {watched.source !== text && " · ran another version of the file"}
        </span>
        {run.endedAt ? (
          <button type="button" disabled={busy} onClick={() => act(async () => goTo(workflow, (await retry(run)).id))}>
            <RotateCw /> Retry
          </button>
        ) : (
          <button type="button" disabled={busy} onClick={() => act(() => call("POST", `/runs/${run.id}/cancel`))}>
            <Square /> Cancel run
          </button>
        )}
        <IconButton icon={X} label="Take the run off the canvas" onClick={onHide} />
      </div>
      <Notice tone="error">{error ?? watched.error ?? (reports.size === 0 && run.message)}</Notice>
      {(run.status === "failed" || run.status === "cancelled") && (
        <Decisions
          key={run.id}
          workflow={workflow}
          run={run}
          isOverShape={[...reports.values()].some((report) => report.error?.code === "shape")}
        />
      )}
      <div className="halves">
        <Timeline reports={reports} onPick={onPick} />
        <Log lines={log} />
      </div>
    </section>
  );
}

async function retry(run: Run) {
  try {
    return await call<Run>("POST", `/runs/${run.id}/retry`);
  } catch (error) {
    if (!hasStatus(error, 409) || !run.acted || !confirm(`${messageOf(error)}\n\nRun it again all the same?`))
      throw error;
    return call<Run>("POST", `/runs/${run.id}/retry?force=true`);
  }
}

function Log({ lines }: { lines: LogLine[] }) {
  const ref = useRef<HTMLDivElement>(null);
  const following = useRef(true);
  useLayoutEffect(() => {
    if (following.current && lines.length) ref.current?.scrollTo(0, ref.current.scrollHeight);
  }, [lines]);
  return (
    <div
      ref={ref}
      className="log"
      role="log"
      aria-label="Log"
      onScroll={({ currentTarget: box }) => {
        following.current = box.scrollHeight - box.scrollTop - box.clientHeight < 30;
      }}
    >
      {lines.length === 0 && <div className="help">Nothing was logged.</div>}
      {lines.length > mostLogLines && (
        <div className="help">Earlier lines are left out; weft logs prints them all.</div>
      )}
      {lines.slice(-mostLogLines).map(({ time, level, message, attributes: { node, ...rest } = {} }, i) => (
        <div key={i} className={level}>
          <time>{new Date(time).toLocaleTimeString([], { hour12: false })}</time> {node && <b>{node} </b>}
          {message.trimEnd()}
          <span className="help">{Object.entries(rest).map(([key, value]) => ` ${key}=${value}`)}</span>
        </div>
      ))}
    </div>
  );
}
