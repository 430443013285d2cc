import "./runs.css";
import type { Run } from "../api/shapes";
import { usePolled } from "../api/usePolled";
import { linkTo } from "../route";
import { duration, moment } from "../ui/format";

export function useRecentRuns(workflow: string, intervalMs: number, version: string) {
  return usePolled<Run[]>(`/runs?limit=20&workflow=${encodeURIComponent(workflow)}`, intervalMs, version).value ?? [];
}

export function runTime({ startedAt, endedAt }: Run) {
  return startedAt ? Math.max(0, (endedAt ? Date.parse(endedAt) : Date.now()) - Date.parse(startedAt)) : 0;
}

/** A bar for each run, the latest last, as tall as the run was long. */
export function RunStrip({ runs, timezone, current }: { runs: Run[]; timezone?: string; current?: string }) {
  const longest = Math.max(1, ...runs.map(runTime));
  return (
    <nav className="strip" aria-label="Recent runs">
      {runs.toReversed().map((run) => {
        const label = `${run.status}, ${moment(run.scheduledAt, timezone)}, ${duration(runTime(run))}`;
        return (
          <a
            key={run.id}
            href={linkTo(run.workflow, run.id)}
            title={label}
            aria-label={label}
            aria-current={run.id === current}
          >
            <span className={run.status} style={{ height: `${25 + (75 * runTime(run)) / longest}%` }} />
          </a>
        );
      })}
    </nav>
  );
}
