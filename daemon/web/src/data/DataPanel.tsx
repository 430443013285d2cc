import { useState } from "react";
import { useCatalog } from "../api/catalog";
import type { Advice, Run } from "../api/shapes";
import { type Draft, dataPorts, setOrDelete, specOf } from "../editor/draft";
import type { OpenFile } from "../editor/OpenFile";
import { type Picked, wireOf } from "../editor/selection";
import { makeTable } from "../toml/value";
import { Choice } from "../ui/Choice";
import { Segmented } from "../ui/Segmented";
import { RowsView } from "./RowsView";
import type { Trail } from "./trail";

interface Props {
  file: OpenFile;
  draft: Draft;
  picked?: Picked;
  run?: Run;
  onTrail: (trail?: Trail) => void;
}

/** The rows of the selected node or wire: those of the run that is on the canvas if it was recorded, and else today's. */
export function DataPanel({ file, draft, picked, run, onTrail }: Props) {
  const { types, readOnly } = useCatalog();
  const [chosenPort, setPort] = useState("out");
  const [source, setSource] = useState("This run");
  const [unrecorded, setUnrecorded] = useState<string>();
  const [former, setFormer] = useState<{ id: string; for?: string }>();
  const recorded = run?.endedAt && run.id !== unrecorded ? run : undefined;
  const past = source === "Preview" ? undefined : recorded?.id;
  const node = picked && draft.nodes.get(picked.node);
  // A node that has been renamed or removed since can be reached only by the name that it had.
  const formerNames = past ? Object.keys(recorded?.nodes ?? {}).filter((id) => !draft.nodes.has(id)) : [];
  const formerId = former?.for === node?.id ? formerNames.find((id) => id === former?.id) : undefined;
  const formerChoice = formerNames.length > 0 && (
    <Choice
      label="A node that only this run has"
      options={[["", "A node that only this run has…"], ...formerNames.map((id) => [id, id] as const)]}
      value={formerId}
      onChange={(id) => setFormer({ id, for: node?.id })}
    />
  );
  const id = formerId ?? node?.id;
  if (!id)
    return (
      <p className="blank">
        Click a node or a wire to see its rows. A preview writes and sends nothing. {formerChoice}
      </p>
    );
  const shown = formerId ? undefined : node;
  const wire = shown && picked && wireOf(draft, picked);
  const spec = shown && specOf(types, shown.type);
  const ports = wire ? [] : dataPorts(spec);
  const port = ports.includes(chosenPort) ? chosenPort : "out";
  const target = wire ? `${wire.from}.${wire.port}` : port === "out" ? id : `${id}.${port}`;
  const title = shown?.title ?? id;
  const apply = ({ part, left, right }: Advice) =>
    void file.edit(() => [
      setOrDelete(["nodes", id, "keys", String(part)], left === right ? left : makeTable({ left, right })),
    ]);
  return (
    <RowsView
      key={`${target} ${past}`}
      {...{ draft, target, onTrail }}
      run={past}
      onApply={!readOnly && !past && !wire && shown?.type === "join" ? apply : undefined}
      onUnrecorded={() => setUnrecorded(past)}
    >
      <strong>{wire ? `${wire.from} → ${id}` : spec?.role === "sink" ? `What ${title} is given` : title}</strong>
      {ports.length > 1 && <Segmented label="Port" options={ports} value={port} onChange={setPort} />}
      {recorded && <Segmented label="Rows of" options={["This run", "Preview"]} value={source} onChange={setSource} />}
      {formerChoice}
      {run && !past && (
        <span className="badge warning">
          Today's rows{run.id === unrecorded && ", since that run has no recording"}
        </span>
      )}
    </RowsView>
  );
}
