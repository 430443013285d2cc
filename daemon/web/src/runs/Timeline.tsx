import type { NodeReport } from "../api/shapes";
import { count, duration } from "../ui/format";
import { causeOf } from "./useRun";

interface Props {
  reports: ReadonlyMap<string, NodeReport>;
  onPick: (node: string) => void;
}

export function Timeline({ reports, onPick }: Props) {
  const end = Math.max(1, ...[...reports.values()].map(({ startMs, durationMs }) => startMs + durationMs));
  const share = (ms: number) => `${(100 * ms) / end}%`;
  return (
    <ul className="timeline" aria-label="Timeline">
      {[...reports].map(([id, report]) => {
        const cause = causeOf(id, report);
        return (
          <li key={id}>
            <button type="button" className="link" onClick={() => onPick(id)}>
              {id}
            </button>
            <span className="track">
              <span
                className={report.status}
                style={{ left: share(report.startMs), width: share(report.durationMs) }}
              />
            </span>
            <span className="help">{duration(report.durationMs)}</span>
            {cause ? (
              <button type="button" className="link" onClick={() => onPick(cause)}>
                because of {cause}
              </button>
            ) : (
              <span>
                {["succeeded", "running"].includes(report.status) ? count(report.rowsOut, "row") : report.status}
              </span>
            )}
          </li>
        );
      })}
    </ul>
  );
}
