import { useEffect, useState } from "react";
import { call, workflowPath } from "../api/client";
import type { Run, Workflow } from "../api/shapes";
import { readDraft } from "../editor/draft";
import { get, type Table, tableOf, textOf } from "../toml/value";
import { FormDialog } from "../ui/FormDialog";

export const startRun = (name: string, params: Record<string, string> = {}) =>
  call<Run>("POST", workflowPath(name, "/runs"), { params });

interface Props {
  workflow: Workflow;
  onStarted: (run: Run) => void;
  onClose: () => void;
}

export function RunDialog({ workflow: { name, title, params = [] }, onStarted, onClose }: Props) {
  const [defaults, setDefaults] = useState<Table>();
  const start = (form: FormData) => {
    const given = [...form].flatMap(([key, value]) => (value ? [[key, value]] : []));
    return startRun(name, Object.fromEntries(given)).then(onStarted);
  };
  useEffect(() => {
    call<{ source: string }>("GET", workflowPath(name))
      .then(({ source }) => readDraft(name, source))
      .then(
        (draft) => setDefaults(tableOf(get(draft.document, ["params"]))),
        () => undefined, // they are only shown as placeholders
      );
  }, [name]);
  return (
    <FormDialog heading={`Run ${title}`} verb="Run" onSubmit={start} onClose={onClose}>
      {params.map((param) => (
        <label key={param.name} className="field">
          <span className="label">
            {param.name} <span className="help">{param.type}</span>
          </span>
          <input
            name={param.name}
            placeholder={textOf(get(defaults, [param.name, "formula"]) ?? defaults?.get(param.name))}
          />
        </label>
      ))}
      <p className="help">An empty one keeps its default.</p>
    </FormDialog>
  );
}
