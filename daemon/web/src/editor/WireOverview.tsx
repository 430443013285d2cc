import { Trash2 } from "lucide-react";
import { useCatalog } from "../api/catalog";
import { quote } from "../code/scope";
import { NameInput } from "../ui/NameInput";
import { type DraftNode, type DraftWire, isControl, specOf } from "./draft";
import type { OverviewProps } from "./Overview";
import { WireList } from "./WireList";

export function WireOverview({ node, wire, ...props }: OverviewProps & { node: DraftNode; wire: DraftWire }) {
  const { onPick, onRemove, onRenameHandle } = props;
  const { types, readOnly } = useCatalog();
  const inputs = specOf(types, node.type)?.inputs ?? [];
  const fixed = inputs.includes(wire.handle);
  const link = (id: string) => (
    <button type="button" className="link" onClick={() => onPick({ node: id })}>
      {id}
    </button>
  );
  return (
    <>
      <section>
        <h2>{isControl(wire) ? "Control wire" : "Wire"}</h2>
        <p>
          From {link(wire.from)}
          {wire.port !== "out" && `.${wire.port}`} to {link(node.id)}
        </p>
        <div className="field">
          <span className="label">Handle</span>
          <NameInput
            label="Handle"
            value={wire.handle}
            disabled={readOnly || fixed}
            onCommit={(name) => onRenameHandle({ node: node.id, wire: wire.key }, name.trim())}
          />
          <span className="help">
            {fixed
              ? `The ports of a ${node.type} have fixed names.`
              : !readOnly && "Renaming it also rewrites the formulas, templates and source paths that name it."}
          </span>
        </div>
        <p className="help">
          A formula reads it as <code>inputs().prop({quote(wire.handle)})</code>
        </p>
        {!readOnly && (
          <button type="button" onClick={onRemove}>
            <Trash2 /> Delete wire
          </button>
        )}
      </section>
      {inputs.length === 1 && <WireList {...props} node={node} />}
    </>
  );
}
