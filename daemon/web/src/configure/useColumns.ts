import { useEffect, useEffectEvent, useState } from "react";
import { call, workflowPath } from "../api/client";
import type { Column, Page } from "../api/shapes";
import type { DraftNode } from "../editor/draft";
import type { ColumnCheck } from "../editor/useColumnCheck";
import type { Workspace } from "../editor/workspace";
import { useMay } from "../people/session";

/** The columns of each of a node's wires, by handle. Those that the check could not tell come from a preview. */
export function useColumns({ workflow, params }: Workspace, check: ColumnCheck, node: DraftNode) {
  const [tables, setTables] = useState(new Map<string, Column[]>(node.wires.map((wire) => [wire.handle, []])));
  const [pending, setPending] = useState(true);
  const mayPreview = useMay("analyst", workflow);
  const read = useEffectEvent((signal: AbortSignal) =>
    node.wires.map(async ({ from, port, handle }) => {
      const body = { text: check.draft.text, params, node: `${from}.${port}`, limit: 1 };
      const columns =
        check.columns?.get(from)?.ports[port] ??
        (mayPreview ? (await call<Page>("POST", workflowPath(workflow, "/rows"), body, signal)).columns : []);
      setTables((old) => new Map(old).set(handle, columns));
    }),
  );
  const isChecked = check.columns !== undefined;
  useEffect(() => {
    if (!isChecked) return;
    const stop = new AbortController();
    void Promise.allSettled(read(stop.signal)).then(() => setPending(false));
    return () => stop.abort();
  }, [isChecked]);
  return { tables, pending };
}
