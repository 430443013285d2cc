import { ArrowDown, ArrowUp } from "lucide-react";
import { useCatalog } from "../api/catalog";
import { IconButton } from "../ui/IconButton";
import { controlPorts, type DraftNode, dataPorts, isControl, specOf } from "./draft";
import { moveWire } from "./edits";
import type { OverviewProps } from "./Overview";

/** A node's wires in edge order. It is also how a keyboard wires nodes. */
export function WireList({ file, draft, node, onPick }: OverviewProps & { node: DraftNode }) {
  const { types, readOnly } = useCatalog();
  const inputs = specOf(types, node.type)?.inputs ?? [];
  const others = [...draft.nodes.values()].filter((other) => other !== node);
  const move = (wire: string, by: number) => file.edit((draft) => moveWire(draft, { node: node.id, wire }, by));
  const options = (portsOf: (node: DraftNode) => string[]) =>
    others.flatMap((other) =>
      portsOf(other).map((port) => (
        <option key={`${other.id}.${port}`}>{port === "out" ? other.id : `${other.id}.${port}`}</option>
      )),
    );
  return (
    <section>
      <h3>{inputs.length === 1 ? "Edge order" : "Wires in"}</h3>
      <ol className="wire-list" aria-label="Wires in">
        {node.wires.map((wire, i) => (
          <li key={wire.key} className="row">
            <span className={isControl(wire) ? "port control" : "port"} />
            <button type="button" className="link grow" onClick={() => onPick({ node: node.id, wire: wire.key })}>
              {wire.handle}
              {wire.handle !== wire.from && <span className="help"> from {wire.from}</span>}
            </button>
            {inputs.length <= 1 && node.wires.length > 1 && !readOnly && (
              <>
                <IconButton
                  icon={ArrowUp}
                  label={`Move ${wire.handle} up`}
                  disabled={i === 0}
                  onClick={() => move(wire.key, -1)}
                />
                <IconButton
                  icon={ArrowDown}
                  label={`Move ${wire.handle} down`}
                  disabled={i === node.wires.length - 1}
                  onClick={() => move(wire.key, 1)}
                />
              </>
            )}
          </li>
        ))}
      </ol>
      {!readOnly && (
        <form
          className="row"
          onSubmit={(event) => {
            event.preventDefault();
            const from = String(new FormData(event.currentTarget).get("from"));
            event.currentTarget.reset();
            void file.edit([{ op: "addWire", node: node.id, from }]);
          }}
        >
          <select name="from" className="grow" aria-label="Wire from" required>
            <option value="">Wire from…</option>
            <optgroup label="Data">{options((other) => dataPorts(specOf(types, other.type)))}</optgroup>
            <optgroup label="Control">{options(() => controlPorts)}</optgroup>
          </select>
          <button type="submit">Add wire</button>
        </form>
      )}
    </section>
  );
}
