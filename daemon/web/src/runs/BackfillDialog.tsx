import { useState } from "react";
import { call, query, workflowPath } from "../api/client";
import type { Workflow } from "../api/shapes";
import { usePolled } from "../api/usePolled";
import { linkToHistory } from "../route";
import { FormDialog } from "../ui/FormDialog";
import { count, moment, sentence } from "../ui/format";
import { givenParams, ParamInputs, useDefaults } from "./ParamInputs";

export function BackfillDialog({ workflow, onClose }: { workflow: Workflow; onClose: () => void }) {
  const { name, title, params, schedule: { cron, timezone } = {} } = workflow;
  const defaults = useDefaults(name);
  const [range, setRange] = useState({ from: "", to: "" });
  const path = range.from && range.to ? `/times${query({ cron, timezone, ...range })}` : undefined;
  const { value: times, error } = usePolled<string[]>(path, 60_000);
  async function queue(form: FormData) {
    await call("POST", workflowPath(name, "/backfill"), { ...range, params: givenParams(form) });
    location.hash = linkToHistory({ workflow: name });
  }
  return (
    <FormDialog
      heading={`Backfill ${title}`}
      verb={times ? `Queue ${count(times.length, "run")}` : "Queue"}
      disabled={!times}
      onSubmit={queue}
      onClose={onClose}
    >
      <p className="help">
        It runs once for each time of <code>{cron}</code> on these days in {timezone}, in order. The runs write their
        output, and leave the workflow's state alone.
      </p>
      <div className="row">
        {(["from", "to"] as const).map((end) => (
          <label key={end} className="field grow">
            <span className="label">{sentence(end)}</span>
            <input
              type="date"
              required
              value={range[end]}
              onChange={(event) => setRange({ ...range, [end]: event.target.value })}
            />
          </label>
        ))}
      </div>
      {error && <p className="remark">{sentence(error)}</p>}
      {times && (
        <p role="status">
          {[...new Set([times[0], times.at(-1)])].map((time = "") => moment(time, timezone)).join(" to ")}
        </p>
      )}
      <ParamInputs params={params} defaults={defaults} />
    </FormDialog>
  );
}
