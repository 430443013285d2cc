import { useCatalog } from "../api/catalog";
import type { NodeReport } from "../api/shapes";
import { specOf } from "../editor/draft";
import { count, duration } from "../ui/format";
import { Notice } from "../ui/Notice";
import { causeOf } from "./useRun";

/** What one node did in the run that is shown. */
export function NodeResult({ id, report, onPick }: { id: string; report: NodeReport; onPick: (node: string) => void }) {
  const cause = causeOf(id, report);
  const isSink = specOf(useCatalog().types, report.type)?.role === "sink";
  const givesRows = !isSink && (report.status === "succeeded" || report.rowsOut > 0);
  return (
    <section>
      <h3>In this run</h3>
      <p>
        <span className={`status ${report.status}`}>{report.status}</span>{" "}
        <span className="help">
          {[
            `${count(report.rowsIn, "row")} in`,
            givesRows && `${report.rowsOut.toLocaleString("en")} out`,
            duration(report.durationMs),
          ]
            .filter(Boolean)
            .join(", ")}
        </span>
      </p>
      <Notice tone="error">{report.error?.message || report.error?.code}</Notice>
      {cause && (
        <button type="button" onClick={() => onPick(cause)}>
          Go to the cause: {cause}
        </button>
      )}
      {report.exceptions?.first.map(({ level, message, row }, i) => (
        <Notice key={i} tone={level === "info" ? "info" : "warning"}>
          {`${level}${row ? ` on row ${row}` : ""}: ${message}`}
        </Notice>
      ))}
    </section>
  );
}
