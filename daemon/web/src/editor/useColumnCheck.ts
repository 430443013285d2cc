import { useEffect, useMemo, useState } from "react";
import { call, messageOf, workflowPath } from "../api/client";
import type { Described, Remark } from "../api/shapes";
import { useMay } from "../people/session";
import { type Draft, rowsVersion, withRemarks } from "./draft";
import type { Workspace } from "./workspace";

const pauseMs = 200;

function leftOut({ nodes }: Draft, described: Described): Remark[] {
  const ids = [...nodes.keys()].filter((id) => !Object.hasOwn(described.nodes, id));
  const names = ids.slice(0, 5).join(", ") + (ids.length > 5 ? ` and ${ids.length - 5} more` : "");
  const message = `could not check the columns of ${names}, because of a mistake in the settings or parameters`;
  return ids.length > 0 ? [{ message, warning: true, path: [], line: 0, column: 0, width: 0, from: 0, to: 0 }] : [];
}

/**
 * Checks a draft's columns, which takes a process and so comes after the edit itself. It checks again when `version`
 * changes, and when the window gets the focus back, since a source's file may have been mended meanwhile.
 */
export function useColumnCheck(workspace: Workspace, draft: Draft, version = "") {
  const [last, setLast] = useState<{ of?: Draft; described?: Described; error?: string }>({});
  const mayCheck = useMay("analyst", workspace.workflow);
  const [returns, setReturns] = useState(0);
  useEffect(() => {
    const count = () => setReturns((n) => n + 1);
    addEventListener("focus", count);
    return () => removeEventListener("focus", count);
  }, []);
  // biome-ignore lint/correctness/useExhaustiveDependencies: version and returns are there to start it again
  useEffect(() => {
    if (draft.nodes.size === 0 || !mayCheck) return setLast({ of: draft });
    const stop = new AbortController();
    const check = () =>
      call<Described>(
        "POST",
        workflowPath(workspace.workflow, "/columns"),
        { text: draft.text, params: workspace.params },
        stop.signal,
      ).then(
        // While a node has a mistake, its columns as they last were still serve for completion.
        (now) =>
          setLast((old) => ({
            of: draft,
            described: {
              ...now,
              nodes: { ...old.described?.nodes, ...now.nodes },
              unchecked: [...now.unchecked, ...leftOut(draft, now)],
            },
          })),
        (error) => stop.signal.aborted || setLast({ of: draft, error: messageOf(error) }),
      );
    const timer = setTimeout(check, pauseMs);
    return () => {
      clearTimeout(timer);
      stop.abort();
    };
  }, [workspace, draft, version, returns, mayCheck]);

  return useMemo(() => {
    const { of, described, error } = last;
    const stillHolds = ({ path: [, id = ""] }: Remark) =>
      of === draft || (of !== undefined && rowsVersion(of, id) === rowsVersion(draft, id));
    return {
      /** The draft, with the mistakes in its columns among its remarks. */
      draft: withRemarks(draft, described?.remarks.filter(stillHolds) ?? []),
      unchecked: described?.unchecked.filter(stillHolds) ?? [],
      columns: of && new Map(Object.entries(described?.nodes ?? {})),
      pending: of !== draft,
      error,
    };
  }, [last, draft]);
}

export type ColumnCheck = ReturnType<typeof useColumnCheck>;
