import { Bar } from "../ui/Bar";
import { RunPanel } from "./RunPanel";
import { useRun } from "./useRun";

/** A run without the canvas. */
export function RunPage({ workflow, runId }: { workflow: string; runId: string }) {
  const watched = useRun(runId);
  return (
    <div className="run-page">
      <Bar title={workflow} />
      <RunPanel {...{ workflow, runId, watched }} />
    </div>
  );
}
