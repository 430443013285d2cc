import { useState } from "react";
import { call, workflowPath } from "../api/client";
import type { Workflow } from "../api/shapes";
import { Notice } from "../ui/Notice";
import { useAction } from "../ui/useAction";

interface Props {
  workflow: Workflow;
  isOverShape: boolean;
  onDecided: () => void;
}

/** What a failed run has left for a person to decide: a source's new shape, or the rows of a held workflow. */
export function Decisions({ workflow, isOverShape, onDecided }: Props) {
  const [decided, setDecided] = useState("");
  const { act, busy, error } = useAction();
  const decide = (path: string, done: string, body?: unknown) =>
    act(async () => {
      await call("POST", workflowPath(workflow.name, path), body);
      setDecided(done);
      onDecided();
    });
  const release = (rows: "skip" | "resend", question: string) =>
    confirm(question) && decide("/release", "The workflow is released.", { rows });
  return (
    <>
      {isOverShape && workflow.hasNewShape && (
        <Notice tone="warning">
          A source's table is not as it was. If the change is meant, later runs can expect it.{" "}
          <button
            type="button"
            disabled={busy}
            onClick={() => decide("/accept", "The new shape is accepted. Retry to load it.")}
          >
            Accept the new shape
          </button>
        </Notice>
      )}
      {workflow.hold && (
        <Notice tone="warning">
          The workflow is held: a run did not succeed after a sink had begun to take its rows. Check what arrived, and
          then choose.{" "}
          <button
            type="button"
            disabled={busy}
            onClick={() => release("skip", "No sink will be given those rows again, not even one that missed them.")}
          >
            Go on after those rows
          </button>{" "}
          <button
            type="button"
            disabled={busy}
            onClick={() => release("resend", "Every sink will be given those rows again, even one that has them.")}
          >
            Give them again
          </button>
        </Notice>
      )}
      <Notice tone="info">{decided}</Notice>
      <Notice tone="error">{error}</Notice>
    </>
  );
}
