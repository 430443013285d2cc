import { useState } from "react";
import { useCatalog } from "../api/catalog";
import type { Run } from "../api/shapes";
import { type Draft, dataPorts, specOf } from "../editor/draft";
import { type Picked, wireOf } from "../editor/selection";
import { textOf } from "../toml/value";
import { Segmented } from "../ui/Segmented";
import { RowsView } from "./RowsView";
import type { Trail } from "./trail";

interface Props {
  draft: Draft;
  picked?: Picked;
  run?: Run;
  onTrail: (trail?: Trail) => void;
}

/** The rows of the selected node or wire. */
export function DataPanel({ draft, picked, run, onTrail }: Props) {
  const { types } = useCatalog();
  const [chosenPort, setPort] = useState("out");
  const [source, setSource] = useState("Preview");
  const node = picked && draft.nodes.get(picked.node);
  if (!node)
    return <p className="blank">Click a node or a wire to see its rows. A preview writes and sends nothing.</p>;
  const wire = wireOf(draft, picked);
  const spec = specOf(types, node.type);
  const ports = wire ? [] : dataPorts(spec);
  const port = ports.includes(chosenPort) ? chosenPort : "out";
  const target = wire ? `${wire.from}.${wire.port}` : port === "out" ? node.id : `${node.id}.${port}`;
  const audited = run?.endedAt && textOf(draft.document?.get("audit")) === "true" ? run.id : undefined;
  const past = source === "Preview" ? undefined : audited;
  return (
    <RowsView key={`${target} ${past}`} {...{ draft, target, onTrail }} run={past}>
      <strong>
        {wire ? `${wire.from} → ${node.id}` : spec?.role === "sink" ? `What ${node.title} is given` : node.title}
      </strong>
      {ports.length > 1 && <Segmented label="Port" options={ports} value={port} onChange={setPort} />}
      {audited && <Segmented label="Rows of" options={["Preview", "This run"]} value={source} onChange={setSource} />}
    </RowsView>
  );
}
