import { Trash2 } from "lucide-react";
import { useCatalog } from "../api/catalog";
import type { Wire } from "../api/shapes";
import { quote } from "../code/scope";
import { NameInput } from "../ui/NameInput";
import { Notice } from "../ui/Notice";
import { type DraftNode, isControl, specOf } from "./draft";
import type { OverviewProps } from "./Overview";
import { WireList } from "./WireList";

export function WireOverview({ node, wire, ...props }: OverviewProps & { node: DraftNode; wire: Wire }) {
  const { file, draft, onPick, onConfigure, onRemove } = props;
  const { types, readOnly } = useCatalog();
  const inputs = specOf(types, node.type)?.inputs ?? [];
  const fixed = inputs.includes(wire.handle);
  const leftovers = draft.leftovers.filter(({ path }) => path[1] === node.id);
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
            onCommit={(name) =>
              file.edit([{ op: "renameHandle", node: node.id, wire: node.wires.indexOf(wire), name }])
            }
          />
          <span className="help">
            {fixed
              ? `The ports of a ${node.type} have fixed names.`
              : "Renaming it also rewrites the formulas, templates and source paths that name it."}
          </span>
        </div>
        {leftovers.length > 0 && (
          <Notice tone="warning">
            <div>
              These were not rewritten, so check them:
              <ul aria-label="Not rewritten">
                {leftovers.map(({ path, reason }) => (
                  <li key={path.join()}>
                    <button type="button" className="link" onClick={() => onConfigure(node.id)}>
                      {path.slice(1).join(".")}
                    </button>
                    : {reason}
                  </li>
                ))}
              </ul>
            </div>
          </Notice>
        )}
        <p className="help">
          A formula reads it as <code>inputs().prop({quote(wire.handle)})</code>
        </p>
        <button type="button" disabled={readOnly} onClick={onRemove}>
          <Trash2 /> Delete wire
        </button>
      </section>
      {inputs.length === 1 && <WireList {...props} node={node} />}
    </>
  );
}
