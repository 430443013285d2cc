import { X } from "lucide-react";
import { useEffect, useState } from "react";
import { workflowPath } from "../api/client";
import type { Workflow } from "../api/shapes";
import { usePolled } from "../api/usePolled";
import { CompareDialog } from "../changes/ChangesDialog";
import type { OpenFile } from "../editor/OpenFile";
import { useMay } from "../people/session";
import { linkTo, linkToHistory } from "../route";
import { duration, moment } from "../ui/format";
import { IconButton } from "../ui/IconButton";
import { Notice } from "../ui/Notice";
import { Ticking } from "../ui/Ticking";
import { Decisions } from "./Decisions";
import { Log } from "./Log";
import { CancelButton, RetryButton } from "./RunButtons";
import { RunStrip, runTime, useRecentRuns } from "./RunStrip";
import { Timeline } from "./Timeline";
import type { WatchedRun } from "./useRun";

interface Props {
  workflow: string;
  runId?: string;
  watched: WatchedRun;
  /** These are there when the run is shown under the canvas. */
  file?: OpenFile;
  onPick?: (node: string) => void;
  onHide?: () => void;
}

export function RunPanel({ workflow, runId, watched, file, onPick, onHide }: Props) {
  const { run, log, reports } = watched;
  const version = `${run?.id} ${run?.status}`;
  const runs = useRecentRuns(workflow, 3000, version);
  const { value: inForce, refresh } = usePolled<Workflow>(workflowPath(workflow), 3000, version);
  const [mayAnalyse, mayOperate] = [useMay("analyst", workflow), useMay("operator", workflow)];
  const [isComparing, setComparing] = useState(false);
  const timezone = inForce?.schedule?.timezone;
  const latest = (runs.find(({ status }) => status === "running") ?? runs[0])?.id;
  useEffect(() => {
    if (!runId && latest) location.replace(linkTo(workflow, latest));
  }, [workflow, runId, latest]);
  if (!run)
    return (
      <p className="blank">
        {watched.error ?? (runId ? "Loading…" : `No runs yet.${mayOperate ? " Press Run to start one." : ""}`)}
      </p>
    );
  return (
    <section className="run" aria-label="Run">
      <div className="row heading">
        <RunStrip runs={runs} timezone={timezone} current={run.id} />
        <a href={linkToHistory({ workflow })}>History</a>
        {run.endedAt && mayAnalyse && (
          <button type="button" className="link" onClick={() => setComparing(true)}>
            Compare
          </button>
        )}
        <span className={`status ${run.status}`} role="status" aria-label="Run status">
          {run.status}
        </span>
        <span className="help grow" title={`Queued on ${moment(run.createdAt)}`}>
          <strong>For {moment(run.scheduledAt, timezone)}</strong> · by {run.startedBy} ·{" "}
          <Ticking text={() => duration(runTime(run))} />
          {run.env && ` · in ${run.env}`}
          {Object.entries(run.params ?? {}).map(([name, value]) => ` · ${name} = ${value}`)}
          {file && watched.source !== file.text && " · ran another version of the file"}
        </span>
        {/* Each keeps its own place, so that a click meant for one never lands on the other. */}
        <div className="row buttons" key={run.id}>
          <CancelButton run={run} />
          <RetryButton run={run} workflow={inForce} />
        </div>
        {onHide && <IconButton icon={X} label="Take the run off the canvas" onClick={onHide} />}
      </div>
      <Notice tone="error">{watched.error}</Notice>
      <Notice tone={run.status === "failed" ? "error" : "info"}>
        {(run.message || run.code) && <pre className="message">{run.message ?? run.code}</pre>}
      </Notice>
      {inForce && mayOperate && (
        <Decisions
          key={run.id}
          workflow={inForce}
          isOverShape={[...reports.values()].some((report) => report.error?.code === "shape")}
          onDecided={refresh}
        />
      )}
      {isComparing && <CompareDialog {...{ run, timezone }} onClose={() => setComparing(false)} />}
      <div className="halves">
        <Timeline reports={reports} onPick={onPick} />
        {mayAnalyse ? (
          <Log lines={log} />
        ) : (
          <p className="help">Logs are shown only to an analyst, operator or editor.</p>
        )}
      </div>
    </section>
  );
}
