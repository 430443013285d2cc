import { useState } from "react";
import { RowsView } from "../data/RowsView";
import { type Draft, type DraftNode, isControl, mistakes } from "../editor/draft";
import { Segmented } from "../ui/Segmented";

const output = "";

/** A node's wires and its output. While its settings have a mistake, the output is that of the last ones that had none. */
export function NodeRows({ draft, node }: { draft: Draft; node: DraftNode }) {
  const wires = node.wires.filter((wire) => !isControl(wire));
  const isValid = mistakes(draft.nodes.get(node.id)?.remarks ?? []).length === 0;
  const [lastValid, setLastValid] = useState<Draft>();
  const [chosen, setChosen] = useState<string>();
  if (isValid && lastValid !== draft) setLastValid(draft);
  const shown = chosen ?? (lastValid ? output : (wires[0]?.handle ?? output));
  const wire = wires.find(({ handle }) => handle === shown);
  const target = wire ? `${wire.from}.${wire.port}` : node.id;
  const tabs = (
    <Segmented
      label="Table"
      options={[...wires.map(({ handle }) => handle), output]}
      show={(handle) => handle || "Output"}
      value={shown}
      onChange={setChosen}
    />
  );
  if (!wire && !lastValid) {
    return (
      <section className="rows-view">
        <div className="row heading">{tabs}</div>
        <p className="blank">Its rows appear here once its settings are complete.</p>
      </section>
    );
  }
  return (
    <RowsView key={target} draft={lastValid ?? draft} target={target}>
      {tabs}
      {!wire && !isValid && <span className="badge warning">Before the mistake</span>}
    </RowsView>
  );
}
