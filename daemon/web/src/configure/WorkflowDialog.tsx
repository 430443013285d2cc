import { useCatalog } from "../api/catalog";
import type { OpenFile } from "../editor/OpenFile";
import { Dialog } from "../ui/Dialog";
import { workflowSettings } from "./commonSettings";
import { DialogFooter } from "./DialogFooter";
import { Fields } from "./Field";
import { FormContext } from "./form";
import { useTrial } from "./useTrial";

export function WorkflowDialog({ file, onClose }: { file: OpenFile; onClose: () => void }) {
  const { functions, readOnly } = useCatalog();
  const trial = useTrial(file);
  async function done() {
    if (!(await trial.apply())) return false;
    onClose();
    return true;
  }
  const remarks = trial.draft.remarks.filter(({ path }) => path.length > 0 && path[0] !== "nodes");
  return (
    <Dialog
      label="Workflow settings"
      className="configure narrow"
      onClose={done}
      onSave={async () => (await done()) && file.save()}
    >
      <header>
        <h2>Workflow settings</h2>
      </header>
      <FormContext
        value={{ trial, remarks, scopeAt: () => ({ functions, tables: new Map(), columns: [], params: [] }) }}
      >
        <div className="form">
          <fieldset className="plain" disabled={readOnly}>
            <Fields settings={workflowSettings} path={[]} first={5} />
          </fieldset>
        </div>
      </FormContext>
      <DialogFooter trial={trial} remarks={remarks} onCancel={onClose} onDone={done} />
    </Dialog>
  );
}
