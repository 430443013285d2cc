import { useEffect, useMemo, useState } from "react";
import { call, follow, hasStatus, messageOf } from "../api/client";
import type { LogLine, NodeReport, Run } from "../api/shapes";
import { count } from "../ui/format";

export interface WatchedRun {
  run?: Run;
  source?: string;
  log: LogLine[];
  error?: string;
  reports: ReadonlyMap<string, NodeReport>;
}

/** Follows a run until it ends, and connects again if the stream breaks before that. */
export function useRun(id?: string): WatchedRun {
  const [state, setState] = useState<Omit<WatchedRun, "reports">>({ log: [] });
  useEffect(() => {
    setState({ log: [] });
    if (!id) return;
    const stop = new AbortController();
    const watch = async () => {
      let ended = false;
      try {
        const { source } = await call<{ source: string }>("GET", `/runs/${id}`, undefined, stop.signal);
        const log: LogLine[] = [];
        await follow(`/runs/${id}/events`, stop.signal, (event, data) => {
          if (event === "log") return void log.push(JSON.parse(data));
          const run: Run = JSON.parse(data);
          ended = run.endedAt !== undefined;
          setState({ run, source, log: [...log] });
        });
      } catch (error) {
        ended = hasStatus(error, 404) || stop.signal.aborted;
        if (!stop.signal.aborted) setState((old) => ({ ...old, error: messageOf(error) }));
      }
      if (!ended) setTimeout(watch, 2000);
    };
    void watch();
    return () => stop.abort();
  }, [id]);
  return useMemo(() => {
    const { nodes, progress } = state.run ?? {};
    const reports = new Map<string, NodeReport>(nodes ? Object.entries(nodes) : progress?.map((p) => [p.node, p]));
    // To the engine, a node that was stopped has failed, and so have those that read it.
    const wasStopped = (id = "") => state.run?.status === "cancelled" && nodes?.[id]?.error?.code === "cancelled";
    for (const [id, report] of reports) {
      if (wasStopped(id) || wasStopped(report.error?.cause))
        reports.set(id, { ...report, status: "cancelled", error: undefined });
    }
    return { ...state, reports };
  }, [state]);
}

/** What a node has done so far. A sink's own output only says what it did, and a node at work may not have given any yet. */
export function resultOf({ status, rowsIn, rowsOut }: NodeReport, isSink: boolean) {
  const [taken, given] = [`${count(rowsIn, "row")} in`, count(rowsOut, "row")];
  if (status === "succeeded") return isSink ? taken : given;
  if (status !== "running" || rowsIn + rowsOut === 0) return status;
  return `running · ${isSink || rowsOut === 0 ? taken : given}`;
}

/** Returns the other node whose failure or exception made this one fail closed. One inside a call counts as the call. */
export const causeOf = (id: string, report?: NodeReport) =>
  report?.error?.cause.split("/")[0] === id ? undefined : report?.error?.cause.split("/")[0];
