import type { Workflow } from "../api/shapes";
import { fromNow, moment } from "../ui/format";
import { Ticking } from "../ui/Ticking";

/** When a workflow next starts by itself, by the schedule that is in force. */
export function NextRun({ workflow: { paused, nextAt, schedule, triggers, runnable, step } }: { workflow: Workflow }) {
  return (
    <div className="next">
      {step ? (
        <span className="help">Step, for other workflows to call</span>
      ) : paused ? (
        <span className="status skipped">paused</span>
      ) : nextAt ? (
        <span title={moment(nextAt, schedule?.timezone)}>
          <Ticking text={() => (Date.parse(nextAt) > Date.now() ? `Next ${fromNow(nextAt)}` : "Due now")} />
        </span>
      ) : (
        <span className="help">{!runnable ? "None in force" : triggers ? "On a trigger" : "By hand"}</span>
      )}
      {schedule && (
        <span className="help">
          <code>{schedule.cron}</code> {schedule.timezone}
        </span>
      )}
    </div>
  );
}
