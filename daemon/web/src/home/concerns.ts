import type { Workflow } from "../api/shapes";
import { linkTo, linkToHistory, linkToProblems } from "../route";

/** A reason for a person to look at a workflow. */
export interface Concern {
  kind: (typeof kinds)[number];
  cause: string;
  link: string;
}

/** The most pressing first. */
export const kinds = ["failed", "held", "late", "invalid", "running"] as const;

export const tones = { failed: "failed", held: "failed", late: "warning", invalid: "warning", running: "running" };

export function concernsOf(workflow: Workflow): Concern[] {
  const { name, outcome, running, lastRun, hold, late, behind, waiting, problem, runnable } = workflow;
  const found: Concern[] = [];
  const add = (kind: Concern["kind"], cause: string, link: string) => found.push({ kind, cause, link });
  if (outcome?.status === "failed") add("failed", outcome.message ?? "Its last run failed", linkTo(name, outcome.id));
  if (hold)
    add(
      "held",
      "Its runs fail until it is released",
      linkTo(name, (lastRun?.status === "cancelled" ? lastRun : (outcome ?? lastRun))?.id),
    );
  if (late)
    add("late", "It has missed its deadline", running ? linkTo(name, running.id) : linkToHistory({ workflow: name }));
  else if (behind)
    add(
      "late",
      `${waiting} runs are waiting`,
      running ? linkTo(name, running.id) : linkToHistory({ workflow: name, status: "queued" }),
    );
  else if (lastRun?.status === "missed") add("late", `Missed: ${lastRun.message}`, linkTo(name, lastRun.id));
  if (problem)
    add(
      "invalid",
      runnable ? "The file has a mistake, so its last good version runs" : "Not ready to run",
      linkToProblems(name),
    );
  if (running)
    add(
      "running",
      `Started by ${running.startedBy}${waiting ? `, with ${waiting} waiting` : ""}`,
      linkTo(name, running.id),
    );
  return found;
}

export const folderOf = ({ name }: Workflow) => name.slice(0, Math.max(0, name.lastIndexOf("/")));
