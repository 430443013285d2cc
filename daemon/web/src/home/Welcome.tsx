import { useCatalog } from "../api/catalog";
import { useMay } from "../people/session";
import { Notice } from "../ui/Notice";
import { useAction } from "../ui/useAction";
import example from "./example.toml?raw";
import { createWorkflow } from "./NewWorkflow";

export function Welcome({ onCreate }: { onCreate: () => void }) {
  const { readOnly } = useCatalog();
  const { act, busy, error } = useAction();
  const [mayEditAll, mayEditSome] = [useMay("editor", ""), useMay("editor")];
  if (!mayEditAll)
    return (
      <Notice tone="info">
        There is no workflow that you may see.{" "}
        {mayEditSome && !readOnly && (
          <button type="button" onClick={onCreate}>
            New workflow
          </button>
        )}
      </Notice>
    );
  if (readOnly) return <Notice tone="info">The workflows folder is empty, and this daemon is read-only.</Notice>;
  return (
    <section className="welcome card">
      <h1>Your first workflow</h1>
      <p>A workflow reads tables, combines them and writes them out. Each is a TOML file in the workflows folder.</p>
      <ol>
        <li>
          <strong>Open the example.</strong> It joins three trades with their prices, and needs no files.
        </li>
        <li>
          <strong>Click a node</strong> to see its rows, and a cell to see why it has its value.
        </li>
        <li>
          <strong>Press Run.</strong> It writes a CSV file to the folder out, beside the workflow.
        </li>
      </ol>
      <Notice tone="error">{error}</Notice>
      <div className="row">
        <button
          type="button"
          className="primary"
          disabled={busy}
          onClick={() => act(() => createWorkflow("example", example))}
        >
          Open the example
        </button>
        <button type="button" onClick={onCreate}>
          Start from an empty canvas
        </button>
      </div>
    </section>
  );
}
