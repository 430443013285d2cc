import { ArrowDown, ArrowUp, X } from "lucide-react";
import { useState } from "react";
import { useCatalog } from "../api/catalog";
import { specOf } from "../editor/draft";
import { get, listOf, makeTable, type Path, textOf } from "../toml/value";
import { IconButton } from "../ui/IconButton";
import { AddButton, Fields, Remarks } from "./Field";
import { useSetting } from "./form";

export function Operations({ path }: { path: Path }) {
  const { types, readOnly } = useCatalog();
  const { value, set, insert, remove, move: moveItem, remarks } = useSetting(path);
  const [chosen, setChosen] = useState("formula");
  // Counts reorderings, so that an editor's undo history does not pass to another operation.
  const [arrangement, setArrangement] = useState(0);
  const operations = listOf(value);
  const arrange = (change: () => void) => {
    change();
    setArrangement(arrangement + 1);
  };
  return (
    <div className="field">
      <span className="help">Steps that run after the node's own work, in order.</span>
      {operations.map((operation, i) => {
        const type = textOf(get(operation, ["type"]));
        const move = (to: number) => arrange(() => moveItem(i, to));
        return (
          <fieldset key={`${arrangement} ${i}`} aria-label={`Operation ${i + 1}`}>
            <div className="row">
              <strong className="grow">{`${i + 1} · ${textOf(get(operation, ["title"])) || type}`}</strong>
              <IconButton icon={ArrowUp} label="Move up" disabled={i === 0} onClick={() => move(i - 1)} />
              <IconButton
                icon={ArrowDown}
                label="Move down"
                disabled={i === operations.length - 1}
                onClick={() => move(i + 1)}
              />
              <IconButton
                icon={X}
                label="Remove"
                onClick={() => arrange(() => (operations.length > 1 ? remove(i) : set()))}
              />
            </div>
            <Fields settings={specOf(types, type)?.settings ?? []} path={[...path, String(i)]} first={1} />
          </fieldset>
        );
      })}
      <Remarks remarks={remarks} />
      <div className="row" hidden={readOnly}>
        <select
          className="narrow"
          aria-label="Type of the new operation"
          value={chosen}
          onChange={(event) => setChosen(event.target.value)}
        >
          {types
            .filter(({ role, ports, type }) => role === "transform" && !ports?.length && type !== "operation")
            .map(({ type }) => (
              <option key={type}>{type}</option>
            ))}
        </select>
        <AddButton text="Add operation" onClick={() => insert(makeTable({ type: chosen }))} />
      </div>
    </div>
  );
}
