import { Play } from "lucide-react";
import { useState } from "react";
import type { Run, Workflow } from "../api/shapes";
import { hasUnsavedChanges } from "../editor/openFiles";
import { useMay } from "../people/session";
import { linkTo } from "../route";
import { RunDialog, startRun } from "../runs/RunDialog";
import { RunStrip, runTime, useRecentRuns } from "../runs/RunStrip";
import { briefly, duration, fromNow, sentence } from "../ui/format";
import { Notice } from "../ui/Notice";
import { Ticking } from "../ui/Ticking";
import { useAction } from "../ui/useAction";
import { concernsOf, tones } from "./concerns";
import { NextRun } from "./NextRun";
import { WorkflowMenu } from "./WorkflowMenu";

export function WorkflowRow({ workflow, onChange }: { workflow: Workflow; onChange: () => void }) {
  const { name, lastRun, running, outcome } = workflow;
  const runs = useRecentRuns(
    name,
    60_000,
    [lastRun, running, outcome].map((run) => `${run?.id} ${run?.status}`).join(),
  );
  const [asking, setAsking] = useState(false);
  const { act, busy, error } = useAction();
  const runNow = () => (workflow.params ? setAsking(true) : act(() => startRun(name).then(onChange)));
  const mayRun = useMay("operator", name) && !workflow.step;
  const shown = running ?? lastRun;
  return (
    <li aria-label={name}>
      <div className="name">
        <a href={linkTo(name)}>{workflow.title || name}</a>
        <span className="help">{name}.toml</span>
        {hasUnsavedChanges(name) && <span className="remark warning">Has changes that are not saved</span>}
      </div>
      <NextRun workflow={workflow} />
      <RunStrip runs={runs} timezone={workflow.schedule?.timezone} />
      <div className="latest">
        {shown ? <LatestRun run={shown} /> : !workflow.step && <span className="help">No runs yet</span>}
      </div>
      <div className="row">
        {mayRun && (
          <button type="button" disabled={busy || !workflow.runnable} onClick={runNow}>
            <Play /> Run now
          </button>
        )}
        <WorkflowMenu workflow={workflow} onChange={onChange} />
      </div>
      {concernsOf(workflow).map(({ kind, cause, link }) => (
        <a key={kind} className="row concern" href={link} title={cause}>
          <span className={`status ${tones[kind]}`}>{kind}</span>{" "}
          <span className="cause">{sentence(briefly(cause))}</span>
        </a>
      ))}
      <Notice tone="error">{error}</Notice>
      {asking && <RunDialog workflow={workflow} onStarted={onChange} onClose={() => setAsking(false)} />}
    </li>
  );
}

function LatestRun({ run }: { run: Run }) {
  const { startedAt, endedAt } = run;
  const when = () => [endedAt && fromNow(endedAt), startedAt && `${endedAt ? "in" : "for"} ${duration(runTime(run))}`];
  return (
    <>
      <span className={`status ${run.status}`}>{run.status}</span>
      <span className="help">
        <Ticking text={() => when().filter(Boolean).join(", ")} />
      </span>
    </>
  );
}
