import { useCatalog } from "../api/catalog";
import type { NodeReport } from "../api/shapes";
import { specOf } from "../editor/draft";
import { duration } from "../ui/format";
import { causeOf, resultOf } from "./useRun";

interface Props {
  reports: ReadonlyMap<string, NodeReport>;
  onPick?: (node: string) => void;
}

export function Timeline({ reports, onPick }: Props) {
  const { types } = useCatalog();
  const link = (node: string, text: string) =>
    onPick ? (
      <button type="button" className="link" onClick={() => onPick(node)}>
        {text}
      </button>
    ) : (
      <span>{text}</span>
    );
  const end = Math.max(1, ...[...reports.values()].map(({ startMs, durationMs }) => startMs + durationMs));
  const share = (ms: number) => `${(100 * ms) / end}%`;
  return (
    <ul className="timeline" aria-label="Timeline">
      {[...reports].map(([id, report]) => {
        const cause = causeOf(id, report);
        return (
          <li key={id}>
            {link(id, id)}
            <span className="track">
              <span
                className={report.status}
                style={{ left: share(report.startMs), width: share(report.durationMs) }}
              />
            </span>
            <span className="help">{duration(report.durationMs)}</span>
            {cause ? (
              link(cause, `because of ${cause}`)
            ) : (
              <span>{resultOf(report, specOf(types, report.type)?.role === "sink")}</span>
            )}
          </li>
        );
      })}
    </ul>
  );
}
