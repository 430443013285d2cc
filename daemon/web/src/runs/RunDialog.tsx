import { useEffect, useState } from "react";
import { call, workflowPath } from "../api/client";
import type { Run, Workflow } from "../api/shapes";
import { readDraft } from "../editor/draft";
import { get, type Table, tableOf, textOf } from "../toml/value";
import { Dialog } from "../ui/Dialog";
import { Notice } from "../ui/Notice";
import { useAction } from "../ui/useAction";

export const startRun = (name: string, params: Record<string, string> = {}) =>
  call<Run>("POST", workflowPath(name, "/runs"), { params });

interface Props {
  workflow: Workflow;
  onStarted: (run: Run) => void;
  onClose: () => void;
}

export function RunDialog({ workflow: { name, title, params = [] }, onStarted, onClose }: Props) {
  const [defaults, setDefaults] = useState<Table>();
  const { act, busy, error } = useAction();
  useEffect(() => {
    call<{ source: string }>("GET", workflowPath(name))
      .then(({ source }) => readDraft(name, source))
      .then(
        (draft) => setDefaults(tableOf(get(draft.document, ["params"]))),
        () => undefined, // they are only shown as placeholders
      );
  }, [name]);
  return (
    <Dialog label="Run with parameters" className="small" onClose={onClose}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          const given = [...new FormData(event.currentTarget)].flatMap(([key, value]) => (value ? [[key, value]] : []));
          void act(() => startRun(name, Object.fromEntries(given)).then(onStarted).then(onClose));
        }}
      >
        <h2>Run {title}</h2>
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
        <Notice tone="error">{error && <pre>{error}</pre>}</Notice>
        <footer>
          <button type="button" onClick={onClose}>
            Cancel
          </button>
          <button type="submit" className="primary" disabled={busy}>
            Run
          </button>
        </footer>
      </form>
    </Dialog>
  );
}
