import { Pause, Play } from "lucide-react";
import { useState } from "react";
import { call, workflowPath } from "../api/client";
import type { Workflow } from "../api/shapes";
import { hasUnsavedChanges } from "../editor/OpenWorkflow";
import { linkTo } from "../route";
import { RunDialog, startRun } from "../runs/RunDialog";
import { RunStrip, runTime, useRecentRuns } from "../runs/RunStrip";
import { duration, fromNow, moment } from "../ui/format";
import { Notice } from "../ui/Notice";
import { useAction } from "../ui/useAction";

export function WorkflowRow({ workflow, onChange }: { workflow: Workflow; onChange: () => void }) {
  const { name, lastRun, paused } = workflow;
  const runs = useRecentRuns(name, 60_000, `${lastRun?.id} ${lastRun?.status}`);
  const [asking, setAsking] = useState(false);
  const { act, busy, error } = useAction();
  const runNow = () => (workflow.params ? setAsking(true) : act(() => startRun(name).then(onChange)));
  const togglePause = () => act(() => call("POST", workflowPath(name, paused ? "/resume" : "/pause")).then(onChange));
  return (
    <li aria-label={name}>
      <div className="name">
        <a href={linkTo(name)}>{workflow.title || name}</a>
        <span className="help">{name}.toml</span>
        {hasUnsavedChanges(name) && <span className="problem">Has changes that are not saved</span>}
        {workflow.problem && (
          <span className="problem" title={workflow.problem}>
            {workflow.runnable ? "The file has a mistake, so its last good version runs" : "Not ready to run"}
          </span>
        )}
      </div>
      <NextRun workflow={workflow} />
      <RunStrip workflow={name} runs={runs} />
      <div>
        {lastRun ? (
          <span className={`status ${lastRun.status}`}>{lastRun.status}</span>
        ) : (
          <span className="help">No runs yet</span>
        )}
        {lastRun?.endedAt && (
          <span className="help">{`${fromNow(lastRun.endedAt)}, in ${duration(runTime(lastRun))}`}</span>
        )}
      </div>
      <div className="row">
        <button type="button" disabled={busy || !workflow.runnable} onClick={togglePause}>
          <Pause /> {paused ? "Resume" : "Pause"}
        </button>
        <button type="button" disabled={busy || !workflow.runnable} onClick={runNow}>
          <Play /> Run now
        </button>
      </div>
      <Notice tone="error">{error}</Notice>
      {asking && <RunDialog workflow={workflow} onStarted={onChange} onClose={() => setAsking(false)} />}
    </li>
  );
}

function NextRun({ workflow }: { workflow: Workflow }) {
  const { hold, paused, behind, waiting, nextAt, schedule, triggers } = workflow;
  return (
    <div>
      {hold ? (
        <span className="status failed" title={hold}>
          held
        </span>
      ) : paused ? (
        <span className="status skipped">paused</span>
      ) : behind ? (
        <span className="status failed" title={`${waiting} runs are waiting`}>
          behind
        </span>
      ) : nextAt ? (
        <span title={moment(nextAt)}>Next {fromNow(nextAt)}</span>
      ) : (
        <span className="help">{triggers ? "On a trigger" : "By hand"}</span>
      )}
      {schedule && <code className="help">{schedule.cron}</code>}
    </div>
  );
}
