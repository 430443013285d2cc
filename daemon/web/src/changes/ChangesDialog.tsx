import "./changes.css";
import { type ReactNode, useEffect, useState } from "react";
import { call, messageOf, query, workflowPath } from "../api/client";
import type { Diff, Run } from "../api/shapes";
import { usePolled } from "../api/usePolled";
import { Choice } from "../ui/Choice";
import { Dialog } from "../ui/Dialog";
import { moment, sentence } from "../ui/format";
import { Notice } from "../ui/Notice";
import { TableChanges } from "./TableChanges";

interface Props {
  heading: string;
  workflow: string;
  /** A draft against the saved text, or two recorded runs. */
  subject?: { draft: string; params: Record<string, string> } | { runs: string[] };
  children?: ReactNode;
  onClose: () => void;
}

export function ChangesDialog({ heading, workflow, subject, children, onClose }: Props) {
  const [key, setKey] = useState<string[]>([]);
  const [answer, setAnswer] = useState<{ to?: string; tables?: Diff[]; error?: string }>({});
  const path = workflowPath(workflow, "/changes");
  const asked = subject && JSON.stringify({ ...subject, key });
  useEffect(() => {
    if (!asked) return;
    const stop = new AbortController();
    call<{ tables: Diff[] }>("POST", path, JSON.parse(asked), stop.signal).then(
      ({ tables }) => setAnswer({ to: asked, tables }),
      (error) => stop.signal.aborted || setAnswer({ to: asked, error: messageOf(error) }),
    );
    return () => stop.abort();
  }, [path, asked]);
  const { tables, error } = answer.to === asked ? answer : {};
  const explain = async ({ node, pairedBy }: Diff, row: number) =>
    (await call<{ tables: Diff[] }>("POST", path, { ...subject, node, key: pairedBy, row })).tables[0]?.rows[0];
  return (
    <Dialog label={heading} className="changes" onClose={onClose}>
      <header className="row wrap">
        <h2>{heading}</h2>
        {children}
        <span className="grow" />
        <input
          aria-label="Pair rows by"
          placeholder="Pair rows by: id, day"
          onKeyDown={({ key, currentTarget: { value } }) =>
            key === "Enter" && setKey(value.split(",").flatMap((part) => part.trim() || []))
          }
        />
      </header>
      <div className="body">
        <Notice tone="error">{error && <pre>{sentence(error)}</pre>}</Notice>
        {!tables && !error && <p className="help">{asked ? "Comparing…" : "Choose two runs."}</p>}
        {tables?.map((diff) => (
          <TableChanges
            key={diff.node}
            diff={diff}
            explain={subject && "runs" in subject ? (row) => explain(diff, row) : undefined}
          />
        ))}
      </div>
      <footer>
        <button type="button" onClick={onClose}>
          Close
        </button>
      </footer>
    </Dialog>
  );
}

const mostOffered = 500;

/** Starts with a run and the one before it. */
export function CompareDialog({ run, timezone, onClose }: { run: Run; timezone?: string; onClose: () => void }) {
  const path = `/runs${query({ workflow: run.workflow, limit: String(mostOffered) })}`;
  const listed = usePolled<Run[]>(path, 30_000).value ?? [];
  const runs = listed.filter(({ startedAt, endedAt }) => startedAt && endedAt);
  const [chosen, setChosen] = useState<{ from?: string; to?: string }>({});
  const { from = runs.find(({ createdAt }) => Date.parse(createdAt) < Date.parse(run.createdAt))?.id, to = run.id } =
    chosen;
  const options = runs.map(
    ({ id, scheduledAt, status }) => [id, `${moment(scheduledAt, timezone)}, ${status}`] as const,
  );
  return (
    <ChangesDialog
      heading="Compare"
      workflow={run.workflow}
      subject={from ? { runs: [from, to] } : undefined}
      onClose={onClose}
    >
      <Choice label="Earlier run" options={options} value={from} onChange={(from) => setChosen({ from, to })} /> with
      <Choice label="Later run" options={options} value={to} onChange={(to) => setChosen({ from, to })} />
    </ChangesDialog>
  );
}
