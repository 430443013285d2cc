import "./home.css";
import { Plus } from "lucide-react";
import { useState } from "react";
import { useCatalog } from "../api/catalog";
import type { Workflow } from "../api/shapes";
import { usePolled } from "../api/usePolled";
import { useMay } from "../people/session";
import { linkToActivity, linkToHistory } from "../route";
import { Bar } from "../ui/Bar";
import { Notice } from "../ui/Notice";
import { NewWorkflow } from "./NewWorkflow";
import { Welcome } from "./Welcome";
import { type Filter, WorkflowList } from "./WorkflowList";

export function Home({ filter }: { filter: Filter }) {
  const { readOnly } = useCatalog();
  const mayCreate = useMay("editor") && !readOnly;
  const { value: workflows, error, refresh } = usePolled<Workflow[]>("/workflows", 2000);
  const [creating, setCreating] = useState(false);
  return (
    <>
      <Bar>
        <a href={linkToHistory({})}>History</a>
        <a href={linkToActivity({})}>Activity</a>
      </Bar>
      <main className="home">
        <Notice tone="error">{error}</Notice>
        {workflows?.length === 0 && <Welcome onCreate={() => setCreating(true)} />}
        {!!workflows?.length && (
          <>
            <div className="row">
              <h1 className="grow">Workflows</h1>
              {mayCreate && (
                <button type="button" className="primary" onClick={() => setCreating(true)}>
                  <Plus /> New workflow
                </button>
              )}
            </div>
            <WorkflowList workflows={workflows} filter={filter} onChange={refresh} />
          </>
        )}
      </main>
      {creating && <NewWorkflow onClose={() => setCreating(false)} />}
    </>
  );
}
