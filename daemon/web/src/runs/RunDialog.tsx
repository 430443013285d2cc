import { call, workflowPath } from "../api/client";
import type { Run, Workflow } from "../api/shapes";
import { FormDialog } from "../ui/FormDialog";
import { givenParams, ParamInputs, useDefaults } from "./ParamInputs";

export const startRun = (name: string, params: Record<string, string> = {}) =>
  call<Run>("POST", workflowPath(name, "/runs"), { params });

interface Props {
  workflow: Workflow;
  onStarted: (run: Run) => void;
  onClose: () => void;
}

export function RunDialog({ workflow: { name, title, params }, onStarted, onClose }: Props) {
  const defaults = useDefaults(name);
  const start = (form: FormData) => startRun(name, givenParams(form)).then(onStarted);
  return (
    <FormDialog heading={`Run ${title}`} verb="Run" onSubmit={start} onClose={onClose}>
      <ParamInputs params={params} defaults={defaults} />
    </FormDialog>
  );
}
