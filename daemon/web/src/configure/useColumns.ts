import { useEffect, useState } from "react";
import { useCatalog } from "../api/catalog";
import { call, workflowPath } from "../api/client";
import type { Column, Page } from "../api/shapes";
import type { Draft, DraftNode } from "../editor/draft";

/** The columns of each of a node's wires, by handle. A wire whose rows cannot be made has none. */
export function useColumns(workflow: string, draft: Draft, node: DraftNode) {
  const { readOnly } = useCatalog();
  const [{ text, wires }] = useState({ text: readOnly ? undefined : draft.text, wires: node.wires });
  const [tables, setTables] = useState(new Map<string, Column[]>(wires.map((wire) => [wire.handle, []])));
  const [pending, setPending] = useState(true);
  useEffect(() => {
    const stop = new AbortController();
    const read = wires.map(async ({ from, port, handle }) => {
      const body = { text, node: `${from}.${port}`, limit: 1 };
      const { columns } = await call<Page>("POST", workflowPath(workflow, "/rows"), body, stop.signal);
      setTables((old) => new Map(old).set(handle, columns));
    });
    void Promise.allSettled(read).then(() => setPending(false));
    return () => stop.abort();
  }, [workflow, text, wires]);
  return { tables, pending };
}
