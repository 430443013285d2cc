import { useEffect, useState } from "react";
import type { Workflow } from "../api/shapes";
import { linkToHome } from "../route";
import { Choice } from "../ui/Choice";
import { classes, sentence } from "../ui/format";
import { concernsOf, folderOf, kinds, tones } from "./concerns";
import { WorkflowRow } from "./WorkflowRow";

export type Filter = Parameters<typeof linkToHome>[0];

// Each row asks for its own runs, and the API limits how fast a client may ask.
const rowsAtOnce = 30;

const is = (workflow: Workflow, show?: string) =>
  !show || (show === "paused" ? workflow.paused : concernsOf(workflow).some(({ kind }) => kind === show));

function placeOf(workflow: Workflow) {
  const [first] = concernsOf(workflow);
  const group = !first ? folderOf(workflow) || "Others" : first.kind === "running" ? "Running" : "Needs attention";
  return { workflow, group, rank: first ? kinds.indexOf(first.kind) : kinds.length + (folderOf(workflow) ? 0 : 1) };
}

interface Props {
  workflows: Workflow[];
  filter: Filter;
  onChange: () => void;
}

/** The workflows that need a person, then those that are running, and then the rest by folder. */
export function WorkflowList({ workflows, filter: { show, folder }, onChange }: Props) {
  const [search, setSearch] = useState("");
  const [most, setMost] = useState(rowsAtOnce);
  const folders = [...new Set(workflows.map(folderOf))].filter(Boolean).sort();
  const found = workflows.filter(
    ({ name, title }) =>
      (!folder || name.startsWith(`${folder}/`)) && `${name} ${title}`.toLowerCase().includes(search.toLowerCase()),
  );
  const wanted = found
    .filter((workflow) => is(workflow, show))
    .map(placeOf)
    .sort((a, b) => a.rank - b.rank || a.group.localeCompare(b.group));
  const listed = useOrderUnderPointer(wanted);
  return (
    <>
      <div className="row wrap">
        <nav className="row wrap grow filters" aria-label="Filters">
          {([undefined, ...kinds, "paused"] as const).map((kind) => {
            const count = found.filter((workflow) => is(workflow, kind)).length;
            const tone = kind && kind !== "paused" && count > 0 && tones[kind];
            return (
              <a
                key={kind ?? "all"}
                className={classes(tone)}
                href={linkToHome({ show: kind, folder })}
                aria-current={kind === show}
              >
                {sentence(kind ?? "all")} <strong>{count}</strong>
              </a>
            );
          })}
        </nav>
        {folders.length > 0 && (
          <Choice
            label="Folder"
            options={[["", "Every folder"], ...folders.map((name) => [name, name] as const)]}
            value={folder}
            onChange={(folder) => location.assign(linkToHome({ show, folder }))}
          />
        )}
        <input
          type="search"
          aria-label="Search workflows"
          placeholder="Search"
          value={search}
          onChange={(event) => setSearch(event.target.value)}
        />
      </div>
      {/* It is one list, so that a row keeps its open dialog when it moves to another group. */}
      <ul className="workflows card" {...listed.handlers}>
        {listed.places.slice(0, most).flatMap(({ workflow, group }, i, all) => [
          group !== (all[i - 1]?.group ?? "Others") && (
            <li key={`/${group}`} className="group">
              <h2>{group}</h2>
            </li>
          ),
          <WorkflowRow key={workflow.name} workflow={workflow} onChange={onChange} />,
        ])}
        {wanted.length === 0 && <li className="help">There is no such workflow.</li>}
      </ul>
      {wanted.length > most && (
        <button type="button" onClick={() => setMost(most + rowsAtOnce)}>
          Show more
        </button>
      )}
    </>
  );
}

type Place = ReturnType<typeof placeOf>;

/** Rows keep their order while the pointer moves among them, or a click could land on another workflow's Run now. */
function useOrderUnderPointer(wanted: Place[]) {
  const [held, setHeld] = useState<Place[]>();
  const current = new Map(wanted.map(({ workflow }) => [workflow.name, workflow]));
  const holds = held?.length === wanted.length && held.every(({ workflow }) => current.has(workflow.name));
  useEffect(() => {
    if (!held) return;
    const timer = setTimeout(() => setHeld(undefined), 4000);
    return () => clearTimeout(timer);
  }, [held]);
  return {
    places: holds
      ? held.map((place) => ({ ...place, workflow: current.get(place.workflow.name) ?? place.workflow }))
      : wanted,
    handlers: { onPointerMove: () => holds || setHeld(wanted), onPointerLeave: () => setHeld(undefined) },
  };
}
