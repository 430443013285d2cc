import { RotateCw, Square } from "lucide-react";
import { useState } from "react";
import { call, hasStatus, messageOf } from "../api/client";
import type { Run, Workflow } from "../api/shapes";
import { openFiles } from "../editor/openFiles";
import { saveToRun } from "../editor/useRunning";
import { useMay } from "../people/session";
import { goTo } from "../route";
import { FormDialog } from "../ui/FormDialog";
import { Notice } from "../ui/Notice";
import { useAction } from "../ui/useAction";

export function CancelButton({ run, onAsked }: { run: Run; onAsked?: () => void }) {
  const { act, busy, error } = useAction();
  const cancel = () => act(() => call("POST", `/runs/${run.id}/cancel`).then(onAsked));
  if (!useMay("operator", run.workflow)) return null;
  return (
    <>
      <Notice tone="error">{!run.endedAt && error}</Notice>
      <button type="button" disabled={busy || run.endedAt !== undefined} onClick={cancel}>
        <Square /> Cancel run
      </button>
    </>
  );
}

async function retry({ id, workflow, acted }: Run) {
  const next = await call<Run>("POST", `/runs/${id}/retry`).catch(async (error) => {
    if (!hasStatus(error, 409) || !(acted || messageOf(error).includes("force the retry"))) throw error;
    return (
      confirm(`${messageOf(error)}\n\nRun it again all the same?`) && call<Run>("POST", `/runs/${id}/retry?force=true`)
    );
  });
  if (next) goTo(workflow, next.id);
}

/** A retry runs the version in force, so it asks first wherever the user may expect another. */
export function RetryButton({ run, workflow }: { run: Run; workflow?: Workflow }) {
  const { act, busy, error } = useAction();
  const [asking, setAsking] = useState(false);
  const file = openFiles.get(run.workflow);
  if (!useMay("operator", run.workflow)) return null;
  async function retryAsChosen(form: FormData) {
    if (file && form.get("version") === "mine" && !(await saveToRun(file))) throw new Error(file.current().error);
    await retry(run);
  }
  return (
    <>
      <Notice tone="error">{error}</Notice>
      <button
        type="button"
        title="Runs again for the same time, with the same parameters"
        disabled={busy || run.endedAt === undefined || !workflow}
        onClick={() => (file?.isDirty || workflow?.problem ? setAsking(true) : act(() => retry(run)))}
      >
        <RotateCw /> Retry
      </button>
      {asking && (
        <FormDialog
          heading="Retry which version?"
          verb="Retry"
          onSubmit={retryAsChosen}
          onClose={() => setAsking(false)}
        >
          {file?.isDirty && (
            <label className="row">
              <input type="radio" name="version" value="mine" defaultChecked /> Save my changes, and retry with them
            </label>
          )}
          <label className="row">
            <input type="radio" name="version" value="inForce" defaultChecked={!file?.isDirty} />
            {workflow?.problem
              ? "The last good version, since the saved file has a mistake"
              : "The saved file, without my changes"}
          </label>
        </FormDialog>
      )}
    </>
  );
}
