import "./home.css";
import { LogOut, Plus } from "lucide-react";
import { useEffect, useState } from "react";
import { useCatalog } from "../api/catalog";
import { setToken } from "../api/client";
import type { Workflow } from "../api/shapes";
import { usePolled } from "../api/usePolled";
import { IconButton } from "../ui/IconButton";
import { Notice } from "../ui/Notice";
import { ThemeButton } from "../ui/ThemeButton";
import { useAction } from "../ui/useAction";
import example from "./example.toml?raw";
import { createWorkflow, NewWorkflow } from "./NewWorkflow";
import { WorkflowRow } from "./WorkflowRow";

// Each row asks for its own runs, and the API limits how fast a client may ask.
const rowsAtOnce = 30;

export function Home() {
  const { readOnly } = useCatalog();
  const { value: workflows, error, refresh } = usePolled<Workflow[]>("/workflows", 2000);
  const [creating, setCreating] = useState(false);
  const [search, setSearch] = useState("");
  const [shown, setShown] = useState(rowsAtOnce);
  useEffect(() => {
    document.title = "weft";
  }, []);
  const found = workflows?.filter((w) => `${w.name} ${w.title}`.toLowerCase().includes(search.toLowerCase())) ?? [];
  return (
    <>
      <header className="bar">
        <img src="/assets/icon.svg" alt="" width="26" height="26" />
        <strong className="grow">weft</strong>
        {readOnly && <span className="badge">Read-only</span>}
        <ThemeButton />
        <IconButton icon={LogOut} label="Sign out" onClick={() => setToken()} />
      </header>
      <main className="home">
        <Notice tone="error">{error}</Notice>
        {workflows?.length === 0 && <Welcome onCreate={() => setCreating(true)} />}
        {!!workflows?.length && (
          <>
            <div className="row">
              <h1 className="grow">Workflows</h1>
              <input
                type="search"
                aria-label="Search workflows"
                placeholder="Search"
                value={search}
                onChange={(event) => setSearch(event.target.value)}
              />
              <button type="button" className="primary" disabled={readOnly} onClick={() => setCreating(true)}>
                <Plus /> New workflow
              </button>
            </div>
            <ul className="workflows card">
              {found.slice(0, shown).map((workflow) => (
                <WorkflowRow key={workflow.name} workflow={workflow} onChange={refresh} />
              ))}
              {found.length === 0 && <li className="help">No workflow has that in its name.</li>}
            </ul>
            {found.length > shown && (
              <button type="button" onClick={() => setShown(shown + rowsAtOnce)}>
                Show more
              </button>
            )}
          </>
        )}
      </main>
      {creating && <NewWorkflow heading="New workflow" text="" onClose={() => setCreating(false)} />}
    </>
  );
}

function Welcome({ onCreate }: { onCreate: () => void }) {
  const { readOnly } = useCatalog();
  const { act, busy, error } = useAction();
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
